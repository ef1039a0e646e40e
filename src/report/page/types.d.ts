// The data that page_data.cpp writes. Actors, vertices, arrows, pictures and scenes are known by their index.

interface PageData {
  actors: Actor[];
  pictures: string[];
  pictureProblem: string;
  traces: Trace[];
}

interface Actor {
  name: string;
  machine: string;
  passive: boolean;
  arrowSources: number[];
  picture: number | null;
}

interface Trace {
  title: string;
  unit: string;
  loopStart: number | null;
  ending: string;
  remarks: string[];
  scenes: Scene[];
}

interface Scene {
  /** Exact, with its unit. */
  time: string;
  /** The same as a number, for drawing. */
  at: number;
  mark: string;
  deeds: Deed[];
  messages: Message[];
  /** Only those that changed. */
  states: State[];
  /** Only those that changed. */
  values: [string, string][];
  clocks: [string, string][];
}

interface State {
  actor: number;
  text: string;
  active: number[];
}

interface Deed {
  actor: number;
  cause: "timer" | "input" | "arrival" | "resumption" | "other";
  event: string;
  arrows: number[];
  transition: string;
  sends: string[];
  effects: string[];
  suspends: boolean;
}

interface Message {
  kind: "signal" | "call" | "return" | "sync" | "input" | "lost";
  from: number;
  to: number;
  label: string;
  arrival: number | null;
  latency: string;
}

/** A diagram of one trace. */
interface View {
  show(step: number): void;
}
