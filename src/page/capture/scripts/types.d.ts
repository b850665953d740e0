// Shapes that the in-page scripts share. Each has a twin in Rust or in watch.js.

interface Rect { x: number; y: number; width: number; height: number }

/** A rectangle in the content of one surface: "" is the page, and any other is a scroller's or frame's selector. */
interface Place { surface: string; rect: Rect }

interface Ask {
  horizon?: number;
  /** A loop that polls the scroll position is waited for until it has run after this time. */
  since?: number;
  hold?: boolean;
  giveUp?: boolean;
  /** Says that an attribute listens to scrolling. */
  reactive?: boolean;
  /** Asks for an `assize:unmet` event at each observed element that has yet to come far enough into view. */
  unmet?: boolean;
  /** Asks for an `assize:wheeled` event at each element that listens to the wheel. */
  wheeled?: boolean;
  /** Runs the slow timers that would fire within this many milliseconds of being set, each only once. */
  hasten?: number;
  /** Asks for `Told.queries` and `Told.measures`. */
  queries?: boolean;
}
interface Told {
  /** Whether a timer within the horizon has yet to fire. */
  waiting: boolean;
  /** The milliseconds between two turns of the slowest loop within the horizon, or 0 if none runs. */
  period: number;
  /** Whether anything listens to scrolling, or may poll for it. */
  reactive: boolean;
  /** Whether no script of the page is about to run. */
  idle: boolean;
  /** The event by which the element asked about, or the nearest thing around it, listens to the wheel; or "". */
  heard: string;
  /** The event by which that element itself listens for the start of a drag, or "". */
  dragged: string;
  /** The shortest delay among the slow timers that have not been hastened, or 0 if there is none. */
  slow: number;
  /** The media queries that the page's scripts have asked. */
  queries?: string[];
  /** Whether they have read the window's width. */
  measures?: boolean;
}

/** Something whose content is captured from end to end. */
interface Surface {
  element: Element;
  kind: 'document' | 'scroller' | 'frame' | 'element';
  /** The highest scroll offset, where offsets start below zero and end near it, as in right-to-left text. */
  end: { x?: number; y?: number };
  /** By how much rounding makes the scroll size overstate how far it really scrolls. */
  slack: { x: number; y: number };
  /** Where an element was at the last look, to notice content that shifts between two looks. */
  anchor?: { element: Element | null; y: number; height: number };
}

interface Wait { horizon: number; quiet: number; grace: number; patience: number }

/** A text, a picture or a control. */
interface Piece { element: Element; text: string; isControl: boolean }

/** What shows in place of the page. */
interface StandIn {
  /** A `cover` is an empty layer and a `splash` has a picture. What is `hollow` has shapes or a frame but no content. */
  kind: 'error' | 'loader' | 'cover' | 'splash' | 'blank' | 'hollow';
  element: Element;
  /** Whose error screen it is. */
  maker?: string;
}
