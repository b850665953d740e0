// Shapes that the checks share.

/** What an element inherits from all that is around it, in the present view. */
interface Traits {
  element: Element;
  style: CSSStyleDeclaration;
  parent: Traits | null;
  /** Its opacity times that of each ancestor. */
  alpha: number;
  /** Masked, set aside for this view, or shrunk to nothing for screen readers. */
  unseen: boolean;
  /** Rotated or skewed, so that its rectangles are larger than what is drawn. */
  turned: boolean;
  /** Its lines run down the page. */
  vertical: boolean;
  /** The fixed element that it is part of. */
  layer: Element | null;
  /** What clips its box, innermost first. */
  outer: Clip | null;
  /** What clips its content, innermost first. */
  inner: Clip | null;
}

interface Clip {
  element: Element;
  /** Endless along an axis that is not clipped. */
  rect: Rect;
  /** What is left by this clip and those around it. */
  left: Rect;
  next: Clip | null;
}

/** One text node. */
interface Run {
  node: Text;
  element: Element;
  traits: Traits;
  /** The font size as drawn. */
  em: number;
  /** For each line, the band that its letters fill, before any clipping. */
  lines: Rect[];
  /** Whether no earlier view had this text. */
  isNew: boolean;
  /** The pseudo-element that draws or colours it. */
  pseudo?: string;
  /** Its colour, where that is not its element's. */
  colour?: string;
}

/** A stretch of a text node that a pseudo-element colours. */
interface Span { start: number; end: number; pseudo: string; colour: string }

/** An opaque box in a fixed or sticky element, which is its `owner`. */
interface Bar {
  owner: Element;
  element: Element;
  /** Where it is while it is pinned. */
  rest: Rect;
  /** The first and the last content that a sticky one is over. */
  from?: Rect;
  to?: Rect;
  /** Where it stays along an axis that its scroller does not scroll. */
  still?: { x?: number; y?: number };
}

/** How far scrolling can move content, back and on, through a port and under its bars. */
interface Travel {
  scroller: Element;
  port: Rect;
  least: { x: number; y: number };
  most: { x: number; y: number };
  bars: Bar[];
}

interface Box { element: Element; traits: Traits; rect: Rect; isNew: boolean }

/** What is in or near one view. Rectangles are in the window's coordinates. */
interface Scene {
  client: Rect;
  runs: Run[];
  boxes: Box[];
  /** Positioned boxes that are wholly transparent. */
  ghosts: Box[];
}

interface Check {
  /** Once for each document, at its top. */
  settled?(): void;
  /** After that, and again whenever `faults` has changed. */
  watched?(): void;
  view?(scene: Scene): void | Promise<void>;
}

interface Raised {
  check: string;
  isQuestion: boolean;
  /** The same for findings that one change to a style sheet would mend. */
  kind: string;
  /** Null once enough of the kind are listed. */
  finding: { selector: string; place: Place; message: string; minor?: boolean } | null;
}

/** The twin of `Sample` in contrast.rs. */
interface Sample {
  colour: number[];
  needed: number;
  em: number;
  heavy: boolean;
  muted: boolean;
  trusted: boolean;
  shadowed: boolean;
  estimated: boolean;
  vertical: boolean;
  lines: Rect[];
}
/** The twin of `Shortfall` in contrast.rs. */
interface Shortfall { sample: number; rect: Rect; ratio: number; level: 'doubtful' | 'short' | 'illegible'; behind: number[]; ink: number[]; flat: boolean }

/** The twin of `Fault` in browser/faults.rs. */
interface Fault { kind: 'script' | 'stylesheet' | 'data' | 'exception' | 'logged'; url: string; line: number | null; reason: string }
/** How sure it is that the page needs a file. */
type Need = 'certain' | 'possible' | 'none';

type Side = 'left' | 'right' | 'top' | 'bottom';
/** Something with an outline that a visitor sees. `rect` is what clipping leaves of it. */
interface Solid { kind: 'picture' | 'control' | 'panel'; element: Element; traits: Traits; rect: Rect }

/** An element or a text in the outline of a document. */
interface Part {
  node: Element | Text;
  parent: Part | null;
  /** Its place in document order, and that of the last part in it. */
  index: number;
  last: number;
  /** Whether it stands for all that is in it. */
  isLeaf: boolean;
  /** Whether it is checked however it lies. */
  isAlways: boolean;
  /** Whether it clips its content or draws an edge around it. */
  confines: boolean;
  /** Its box with what overflows that, and the room that its content has, at the present width. */
  rect: Rect;
  room: Rect;
  /** The box of the scroller that its content is in. */
  port: Rect | null;
}
