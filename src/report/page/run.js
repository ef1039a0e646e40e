// A trace, with the history of each actor and variable worked out from the changes that it lists.

/** @template T @typedef {{step: number, value: T}[]} Timeline */

class Run {
  /** @param {PageData} data @param {Trace} trace */
  constructor(data, trace) {
    this.actors = data.actors;
    this.trace = trace;
    this.scenes = trace.scenes;
    /** @type {Timeline<State>[]} */
    this.states = data.actors.map((_, actor) => [{step: 0, value: {actor, text: "", active: []}}]);
    /** @type {Map<string, Timeline<string>>} */
    this.variables = new Map();
    const involved = new Set();
    this.scenes.forEach((scene, step) => {
      for (const value of scene.states) {
        this.states[value.actor].splice(step === 0 ? 0 : Infinity, 1, {step, value});
      }
      for (const [name, value] of scene.values) {
        const timeline = this.variables.get(name) || [];
        timeline.push({step, value});
        this.variables.set(name, timeline);
      }
      scene.deeds.forEach((deed) => involved.add(deed.actor));
      scene.messages.forEach((message) => involved.add(message.to));
    });
    // In a large system, those that never move would only be in the way.
    const few = data.actors.length <= 6 || involved.size === 0;
    this.cast = [...data.actors.keys()].filter((actor) => involved.has(actor) || (few && !data.actors[actor].passive));
  }

  /** @param {number} actor @param {number} step */
  stateAt(actor, step) {
    return entryAt(this.states[actor], step).value;
  }

  /**
   * The step before `step` that last entered the source of the deed's first arrow, and so started its timer.
   * @param {Deed} deed @param {number} step
   */
  timerStart(deed, step) {
    const sources = this.actors[deed.actor].arrowSources;
    const source = sources[deed.arrows[0]];
    /** @param {Deed} other */
    const fires = (other) => other.actor === deed.actor && other.arrows.some((arrow) => arrow === deed.arrows[0] ||
      (sources[arrow] === source && other.transition.includes("→")));
    let start = step - 1;
    while (start > 0 && this.stateAt(deed.actor, start - 1).active.includes(source) &&
      !this.scenes[start].deeds.some(fires)) {
      start -= 1;
    }
    return start;
  }
}

/** @template T @param {Timeline<T>} timeline @param {number} step */
function entryAt(timeline, step) {
  let low = 0;
  for (let high = timeline.length; high - low > 1;) {
    const middle = (low + high) >> 1;
    [low, high] = timeline[middle].step <= step ? [middle, high] : [low, middle];
  }
  return timeline[low];
}
