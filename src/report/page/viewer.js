// Picks a trace, and keeps its diagrams at one step.

class Viewer {
  /** @param {PageData} data @param {number} trace */
  constructor(data, trace) {
    this.data = data;
    this.run = new Run(data, data.traces[trace]);
    this.step = 0;
    /** @type {View[]} */
    this.views = [];
    this.open(trace);
  }

  /**
   * A trace opens at its end, which is what it has to show.
   * @param {number} trace
   */
  open(trace) {
    this.run = new Run(this.data, this.data.traces[trace]);
    this.step = this.run.scenes.length - 1;
    document.querySelectorAll("[data-trace]").forEach((button, place) => {
      button.setAttribute("aria-pressed", String(place === trace));
    });
    byId("title").textContent = this.run.trace.title;
    byId("viewer").classList.toggle("crowded", this.run.cast.length > 4);
    byId("slider").max = String(this.step);
    this.draw();
  }

  draw() {
    const go = this.go.bind(this);
    const scale = {byStep: byId("by-step").checked, zoom: 2 ** Number(byId("zoom").value)};
    this.views = [
      new SequenceView(byId("sequence"), this.run, go),
      new TimingView(byId("timing"), this.run, go, scale),
      new MachinesView(byId("machines"), byId("values"), this.run, this.data),
    ];
    this.go(this.step);
  }

  /** @param {number} step */
  go(step) {
    const last = this.run.scenes.length - 1;
    this.step = Math.max(0, Math.min(last, step));
    byId("slider").value = String(this.step);
    byId("position").textContent = `step ${this.step} of ${last}, at ${this.run.scenes[this.step].time}`;
    const narration = this.narration();
    fill(byId("narration"), {title: narration}, []).textContent = narration;
    this.views.forEach((view) => view.show(this.step));
  }

  /** From the end of a loop, the next step is the loop's first. */
  advance() {
    const {loopStart} = this.run.trace;
    this.go(loopStart !== null && this.step === this.run.scenes.length - 1 ? loopStart : this.step + 1);
  }

  narration() {
    const scene = this.run.scenes[this.step];
    const sentences = scene.deeds.map((deed) => {
      const parts = [deed.event, deed.transition, ...deed.effects, ...deed.sends].filter(Boolean);
      return `${this.run.actors[deed.actor].name}: ${parts.join(", ")}`;
    });
    const isLast = this.step === this.run.scenes.length - 1;
    const told = [...sentences, scene.mark, isLast ? this.run.trace.ending : ""].filter(Boolean).join("  ·  ");
    return told || (this.step === 0 ? "The initial state." : "Time passes.");
  }
}

/** @param {Viewer} viewer */
function connectControls(viewer) {
  /** @type {[string, string, () => void][]} */
  const moves = [
    ["first", "Home", () => viewer.go(0)],
    ["previous", "ArrowLeft", () => viewer.go(viewer.step - 1)],
    ["next", "ArrowRight", () => viewer.advance()],
    ["last", "End", () => viewer.go(Infinity)],
  ];
  for (const [button, key, move] of moves) {
    byId(button).addEventListener("click", move);
    document.addEventListener("keydown", (event) => {
      if (event.key === key && !event.altKey && !event.ctrlKey && !event.metaKey && event.target !== byId("zoom")) {
        event.preventDefault();
        move();
      }
    });
  }
  byId("slider").addEventListener("input", () => viewer.go(Number(byId("slider").value)));
  byId("by-step").addEventListener("change", () => viewer.draw());
  byId("zoom").addEventListener("change", () => viewer.draw());
  let redraw = 0;
  window.addEventListener("resize", () => {
    clearTimeout(redraw);
    redraw = setTimeout(() => viewer.draw(), 150);
  });
  document.querySelectorAll("[data-trace]").forEach((button, trace) => {
    button.addEventListener("click", () => {
      viewer.open(trace);
      byId("controls").scrollIntoView({block: "nearest"});
    });
  });
}

function start() {
  const root = document.documentElement;
  root.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
  byId("theme").hidden = false;
  byId("theme").addEventListener("click", () => root.classList.toggle("dark"));

  /** @type {PageData} */
  const data = JSON.parse(byId("data").textContent || "");
  if (data.traces.length > 0) {
    byId("viewer").hidden = false;
    const buttons = [...document.querySelectorAll("[data-trace]")];
    const failing = buttons.findIndex((button) => button.matches("tr:has(.fails) *"));
    connectControls(new Viewer(data, Math.max(0, failing)));
  }
}

start();
