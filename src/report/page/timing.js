// The timing diagram: a lane for each actor and for the variables that change, against time or against steps.

const laneHeight = 26;
const axisHeight = 22;
const mostVariableLanes = 12;

/** @implements {View} */
class TimingView {
  /**
   * @param {HTMLElement} pane @param {Run} run @param {(step: number) => void} go
   * @param {{byStep: boolean, zoom: number}} scale
   */
  constructor(pane, run, go, {byStep, zoom}) {
    this.pane = pane;
    const changing = [...run.variables].filter(([, timeline]) => timeline.length > 1).slice(0, mostVariableLanes);
    const lanes = [
      ...run.cast.filter((actor) => !run.actors[actor].passive).map((actor) => ({
        name: run.actors[actor].name,
        timeline: run.states[actor].map(({step, value}) => ({step, value: value.text})),
        coloured: true,
      })),
      ...changing.map(([name, timeline]) => ({name, timeline, coloured: false})),
    ];
    this.gutter = Math.min(200, lanes.reduce((most, lane) => Math.max(most, textWidth(lane.name)), 30) + 24);
    // The last state may last no time, and still needs room.
    const tail = 90;
    this.width = Math.max(300, pane.clientWidth - this.gutter - 20) * zoom;
    const duration = run.scenes[run.scenes.length - 1].at;
    const timed = !byStep && duration > 0;
    const span = timed ? duration : Math.max(1, run.scenes.length - 1);
    const stretch = (this.width - tail - 12) / span;
    this.xs = run.scenes.map((scene, step) => 12 + (timed ? scene.at : step) * stretch);
    /** @type {Map<string, number>} */
    this.hues = new Map();

    const height = lanes.length * laneHeight + 6;
    const names = svg("svg", {class: "times", width: this.gutter, height});
    const body = svg("svg", {width: this.width, height});
    lanes.forEach(({name, timeline, coloured}, lane) => {
      names.append(label(name, this.gutter - 12, {x: this.gutter - 8, y: lane * laneHeight + 18}));
      body.append(this.drawLane(timeline, lane * laneHeight + 4, coloured));
    });
    const {loopStart, ending} = run.trace;
    if (loopStart !== null) {
      const x = this.xs[Math.min(loopStart, this.xs.length - 1)];
      body.append(svg("g", {class: "loop"}, svg("rect", {x, y: 1, width: this.width - x - 1, height: height - 2, rx: 4},
        svg("title", {}, ending))));
    } else if (ending) {
      body.append(svg("path", {class: "lock", d: `M${this.width - 2} 0V${height}`}, svg("title", {}, ending)));
    }
    this.cursor = svg("path", {class: "needle", d: `M0 0V${height}`});
    body.append(this.cursor);
    body.addEventListener("click", (event) => {
      const x = event.clientX - body.getBoundingClientRect().left;
      go(this.xs.filter((start) => start <= x).length - 1);
    });
    const axis = this.drawAxis(span, stretch, timed ? run.trace.unit : null);
    pane.replaceChildren(html("div", {class: "corner"}), axis, names, body);
  }

  /** @param {number} step */
  show(step) {
    this.cursor.setAttribute("transform", `translate(${this.xs[step]} 0)`);
    reveal(this.pane, {x: this.gutter + this.xs[step]});
  }

  /** @param {Timeline<string>} timeline @param {number} y @param {boolean} coloured */
  drawLane(timeline, y, coloured) {
    const lane = svg("g");
    timeline.forEach(({step, value}, place) => {
      const x = this.xs[step];
      const width = (place + 1 < timeline.length ? this.xs[timeline[place + 1].step] : this.width - 4) - x;
      if (coloured && !this.hues.has(value)) {
        // The golden angle keeps successive colours apart.
        this.hues.set(value, (210 + this.hues.size * 137.5) % 360);
      }
      const look = {class: coloured && value ? "span" : "span plain", style: `--hue:${this.hues.get(value) || 0}`};
      lane.append(svg("rect", {...look, x, y, width: Math.max(1, width - 1), height: laneHeight - 5, rx: 3},
        svg("title", {}, value || "between states")));
      if (width > 14) {
        lane.append(label(value, width - 8, {class: "beside", x: x + 4, y: y + 15}));
      }
    });
    return lane;
  }

  /** @param {number} span @param {number} stretch @param {string | null} unit Null for steps. */
  drawAxis(span, stretch, unit) {
    const least = Math.max(90 / stretch, unit === null ? 1 : 0);
    const power = 10 ** Math.floor(Math.log10(least));
    const stride = power * ([1, 2, 5].find((factor) => factor * power >= least) || 10);
    const axis = svg("svg", {class: "heads axis", width: this.width, height: axisHeight});
    for (let tick = 0; tick * stride <= span; tick += 1) {
      const x = 12 + tick * stride * stretch;
      const number = Number((tick * stride).toPrecision(10));
      axis.append(svg("path", {d: `M${x} 8V${axisHeight}`}),
        svg("text", {class: "beside", x: x + 4, y: 16}, unit === null ? `step ${number}` : `${number} ${unit}`));
    }
    return axis;
  }
}
