// The sequence diagram. A step is a band: its events, then its messages, then the new states, then the effects.

/** @implements {View} */
class SequenceView {
  /** @param {HTMLElement} pane @param {Run} run @param {(step: number) => void} go */
  constructor(pane, run, go) {
    this.pane = pane;
    this.run = run;
    this.gutter = Math.min(140, run.scenes.reduce((most, scene) => Math.max(most, textWidth(scene.time)), 20) + 22);
    this.column = Math.max(run.cast.length > 8 ? 96 : 118,
      (pane.clientWidth - this.gutter - 20) / Math.max(1, run.cast.length));
    this.width = this.column * Math.max(1, run.cast.length);
    this.cursor = svg("rect", {class: "cursor", width: this.width});
    this.back = svg("g");
    this.front = svg("g");
    /** Where each step's band begins; the last entry is where the last band ends. */
    this.tops = [6];
    /** @type {Map<number, number>} Where each busy actor became so. */
    this.busy = new Map();
    /** @type {{message: Message, y: number}[]} */
    this.sent = [];

    run.scenes.forEach((scene, step) => this.tops.push(this.drawScene(scene, step)));
    const bottom = this.tops[run.scenes.length];
    [...this.busy.keys()].forEach((actor) => this.endActivation(actor, bottom));
    this.sent.forEach(({message, y}) => this.drawFlight(message, y, bottom));
    const height = this.drawEnding(bottom);
    const lifelines = run.cast.map((actor) => svg("path", {class: "lifeline", d: `M${this.x(actor)} 0V${bottom}`}));
    const body = svg("svg", {width: this.width, height}, this.cursor, ...lifelines, this.back, this.front);
    const times = this.drawTimes(height);
    for (const part of [body, times]) {
      part.addEventListener("click", (event) => {
        const y = event.clientY - part.getBoundingClientRect().top;
        go(this.tops.filter((top) => top <= y).length - 1);
      });
    }
    pane.replaceChildren(html("div", {class: "corner"}), this.drawHeads(), times, body);
  }

  /** @param {number} actor */
  x(actor) {
    return (this.run.cast.indexOf(actor) + 0.5) * this.column;
  }

  /** @param {number} step */
  show(step) {
    const [top, bottom] = this.tops.slice(step);
    fill(this.cursor, {y: top, height: bottom - top}, []);
    const deed = this.run.scenes[step].deeds[0];
    const isLast = step === this.run.scenes.length - 1;
    reveal(this.pane, {x: deed && this.gutter + this.x(deed.actor), y: isLast ? this.pane.scrollHeight : bottom + 30});
  }

  drawHeads() {
    const heads = svg("svg", {class: "heads", width: this.width, height: 36});
    for (const actor of this.run.cast) {
      heads.append(this.box(this.run.actors[actor].name, this.x(actor), 5, 26, "head"));
    }
    return heads;
  }

  /** @param {number} height */
  drawTimes(height) {
    const times = svg("svg", {class: "times", width: this.gutter, height});
    this.run.scenes.forEach((scene, step, scenes) => {
      if (step === 0 || scene.time !== scenes[step - 1].time) {
        times.append(label(scene.time, this.gutter - 12, {x: this.gutter - 8, y: this.tops[step] + 15}));
        this.back.append(svg("path", {class: "instant", d: `M0 ${this.tops[step]}H${this.width}`}));
      }
    });
    return times;
  }

  /** @param {string} text @param {number} x @param {number} y @param {number} height @param {string} style */
  box(text, x, y, height, style, room = this.column - 8) {
    const width = Math.min(room, textWidth(text) * 1.12 + 18);
    return svg("g", {class: style}, svg("rect", {x: x - width / 2, y, width, height, rx: 6}),
      label(text, width - 8, {x, y: y + height / 2 + 4}));
  }

  /**
   * Returns where the band ends.
   * @param {Scene} scene @param {number} step
   */
  drawScene(scene, step) {
    const top = this.tops[step] + (step === this.run.trace.loopStart ? 20 : 0);
    const events = scene.deeds.filter((deed) => this.needsEvent(deed, step));
    events.forEach((deed) => this.drawEvent(deed, step, top));
    let y = top + (events.length > 0 ? 18 : 0);
    scene.messages.forEach((message, place) => {
      // The partners of one synchronisation share a line.
      const shares = place > 0 && message.kind === "sync" && scene.messages[place - 1].from === message.from;
      y += shares ? 0 : 22;
      this.sent.push({message: {...message, label: shares ? "" : message.label, arrival:
        message.arrival === step ? -1 : message.arrival}, y: y - 4});
    });
    let bottom = y;
    for (const actor of step === 0 ? this.run.cast : new Set(scene.deeds.map((deed) => deed.actor))) {
      bottom = Math.max(bottom, this.drawOutcome(actor, step, y));
    }
    if (scene.mark) {
      const room = Math.min(this.width, this.pane.clientWidth - this.gutter);
      this.front.append(this.box(scene.mark, room / 2, bottom + 5, 22, "mark", room - 16));
      bottom += 28;
    }
    return Math.max(bottom + 4, top + 20);
  }

  /**
   * An event needs no label where an arrow that carries its name has just come in.
   * @param {Deed} deed @param {number} step
   */
  needsEvent(deed, step) {
    const {scenes} = this.run;
    const before = scenes[Math.max(0, step - 1)];
    const drawn = [...scenes[step].messages, ...before.messages.filter((message) => message.kind !== "sync")];
    return deed.event !== "" && deed.cause !== "arrival" &&
      !drawn.some((message) => message.kind === "sync" ? message.to === deed.actor || message.from === deed.actor
        : message.to === deed.actor && message.label === deed.event.replace(/^input /, "")) &&
      !before.deeds.some((other) => other.actor === deed.actor && other.event === `${deed.event} arrives`);
  }

  /** @param {Deed} deed @param {number} step @param {number} top */
  drawEvent(deed, step, top) {
    const x = this.x(deed.actor);
    if (deed.cause === "timer" && deed.arrows.length > 0) {
      const start = this.tops[this.run.timerStart(deed, step) + 1] - 6;
      this.back.append(svg("path", {class: "timer", d: `M${x} ${start}V${top + 6}`}));
    }
    const text = deed.cause === "resumption" ? "goes on" : deed.event;
    this.front.append(label(text, this.column - 8, {class: `event ${deed.cause}`, x, y: top + 15}));
  }

  /**
   * The actor's new state and changed values. Returns where they end.
   * @param {number} actor @param {number} step @param {number} top
   */
  drawOutcome(actor, step, top) {
    const deeds = this.run.scenes[step].deeds.filter((deed) => deed.actor === actor);
    const state = this.run.stateAt(actor, step).text;
    let y = top;
    if (deeds.some((deed) => deed.cause === "resumption")) {
      this.endActivation(actor, this.tops[step] + 4);
    }
    if (state && (step === 0 || deeds.some((deed) => deed.transition))) {
      this.front.append(this.box(state, this.x(actor), y + 3, 20, "state"));
      y += 23;
    }
    const effects = deeds.flatMap((deed) => deed.effects);
    for (const effect of effects.length > 3 ? [...effects.slice(0, 2), effects.slice(2).join(", ")] : effects) {
      y += 14;
      this.front.append(label(effect, this.column - 8, {class: "effect", x: this.x(actor), y: y - 1}));
    }
    if (deeds.some((deed) => deed.suspends)) {
      this.busy.set(actor, y);
    }
    return y;
  }

  /** @param {number} actor @param {number} bottom */
  endActivation(actor, bottom) {
    const y = this.busy.get(actor);
    if (y !== undefined) {
      this.back.append(svg("rect", {class: "busy", x: this.x(actor) - 4, y, width: 8, height: bottom - y}));
      this.busy.delete(actor);
    }
  }

  /** @param {Message} message Its arrival is -1 if it takes no time. @param {number} y @param {number} bottom */
  drawFlight(message, y, bottom) {
    const {arrival, kind} = message;
    const target = this.x(message.to);
    const x = kind === "input" ? target - this.column * 0.45 : this.x(message.from);
    const stopsShort = kind === "lost" || arrival === null;
    const toSelf = x === target;
    const endX = stopsShort ? x + (toSelf ? 30 : (target - x) * 0.7) : target;
    const endY = arrival === null ? bottom - 2 : arrival < 0 ? y + (toSelf ? 7 : 0) : this.tops[arrival] + 12;
    const loops = toSelf && !stopsShort;
    // It leaves level, under its label and clear of the sender's state, and then bends down.
    const bend = x + (endX - x) * 0.75;
    const angle = loops ? 180 : Math.atan2(endY - y, endX - bend) * 180 / Math.PI;
    const shaft = loops ? `h26V${endY}H${x}` : `Q${bend} ${y} ${endX} ${endY}`;
    const tip = kind === "lost" ? "M-4 -4L4 4M-4 4L4 -4" : `M-8 -4L0 0L-8 4${kind === "call" ? "Z" : ""}`;
    const text = message.label + (message.latency && ` · ${message.latency}`);
    // The label stays by the sender, however far the receiver is.
    const reach = kind === "input" ? target - x : Math.sign(target - x) * this.column;
    const middle = x + reach * (stopsShort ? 0.4 : 0.5);
    const place = toSelf ? {x: x + 8, class: "beside"} : {x: middle, class: ""};
    this.back.append(svg("g", {class: `message ${kind}`},
      svg("path", {class: "shaft", d: `M${x} ${y}${shaft}`}),
      svg("path", {class: "tip", d: tip, transform: `translate(${endX} ${endY}) rotate(${angle})`}),
      label(text, this.column - 10, {...place, y: y - 5})));
  }

  /**
   * The loop's frame and the reason why the run ends. Returns the diagram's height.
   * @param {number} bottom
   */
  drawEnding(bottom) {
    const {loopStart, ending, remarks} = this.run.trace;
    if (loopStart !== null) {
      const y = this.tops[loopStart] + 1;
      this.front.append(svg("g", {class: "loop"},
        svg("rect", {x: 2, y, width: this.width - 4, height: Math.max(20, bottom - y), rx: 4}),
        svg("text", {x: 10, y: y + 14}, "loop, for ever")));
    }
    const room = Math.min(this.width, this.pane.clientWidth - this.gutter);
    let y = bottom + 8;
    for (const line of [ending, ...remarks].filter(Boolean)) {
      this.front.append(this.box(line, room / 2, y, 22, line === ending ? "ending" : "remark", room - 16));
      y += 24;
    }
    return y + 4;
  }
}
