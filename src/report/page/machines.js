// The state machines, with the active states and the fired transitions lit, and the values beneath them.

/** @implements {View} */
class MachinesView {
  /** @param {HTMLElement} pane @param {HTMLElement} valuesPane @param {Run} run @param {PageData} data */
  constructor(pane, valuesPane, run, data) {
    this.pane = pane;
    this.valuesPane = valuesPane;
    this.run = run;
    const others = [...run.actors.keys()].filter((actor) => !run.cast.includes(actor));
    const pictures = data.pictures.map(parsePicture);
    this.figures = [...run.cast, ...others].filter((actor) => !run.actors[actor].passive).map((actor) => {
      const {name, machine, picture} = run.actors[actor];
      const state = html("span", {class: "now"});
      const caption = html("figcaption", {title: machine}, html("strong", {}, name), state);
      const missing = data.pictureProblem ? "" : html("p", {class: "reason"}, "Too large to draw.");
      const figure = html("figure", {"data-actor": name}, caption,
        picture === null ? missing : pictures[picture].cloneNode(true));
      return {actor, state, figure};
    });
    pane.replaceChildren(...this.figures.map(({figure}) => figure));
    if (data.pictureProblem) {
      pane.prepend(html("p", {class: "reason"}, `Not every machine is drawn: ${data.pictureProblem}.`));
    }
  }

  /** @param {number} step */
  show(step) {
    const scene = this.run.scenes[step];
    this.pane.querySelectorAll(".lit").forEach((element) => element.classList.remove("lit"));
    for (const {actor, state, figure} of this.figures) {
      const {text, active} = this.run.stateAt(actor, step);
      const deeds = scene.deeds.filter((deed) => deed.actor === actor);
      state.textContent = text;
      figure.classList.toggle("lit", deeds.length > 0);
      const arrows = deeds.flatMap((deed) => deed.arrows);
      for (const part of [...active.map((vertex) => `.v${vertex}`), ...arrows.map((arrow) => `.a${arrow}`)]) {
        figure.querySelectorAll(part).forEach((element) => element.classList.add("lit"));
      }
    }
    const focus = this.pane.querySelector(".edge.lit") || this.pane.querySelector("figure.lit");
    if (focus) {
      const box = focus.getBoundingClientRect();
      const frame = this.pane.getBoundingClientRect();
      reveal(this.pane, {y: this.pane.scrollTop + box.top + box.height / 2 - frame.top});
    }
    this.showValues(step);
  }

  /** @param {number} step */
  showValues(step) {
    const chips = html("div");
    for (const [name, timeline] of this.run.variables) {
      const entry = entryAt(timeline, step);
      const chip = html("code", {class: step > 0 && entry.step === step ? "lit" : ""}, `${name} = ${entry.value}`);
      chips.insertBefore(chip, chip.className ? chips.firstChild : null);
    }
    for (const [name, value] of this.run.scenes[step].clocks) {
      chips.append(html("code", {class: "clock"}, `${name} = ${value}`));
    }
    this.valuesPane.replaceChildren(...(chips.hasChildNodes() ? [chips] : []));
  }
}

/**
 * A picture from dot, without the ids and tooltips that it makes up.
 * @param {string} text
 */
function parsePicture(text) {
  const picture = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  picture.querySelectorAll("title").forEach((title) => title.remove());
  picture.querySelectorAll("[id]").forEach((element) => element.removeAttribute("id"));
  picture.setAttribute("width", String(parseFloat(picture.getAttribute("width") || "0") * 1.15));
  picture.removeAttribute("height");
  return picture;
}
