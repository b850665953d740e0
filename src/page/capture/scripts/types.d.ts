// Shapes that the in-page scripts share. Each has a twin in Rust or in watch.js.

interface Rect { x: number; y: number; width: number; height: number }

/** A rectangle in the content of one surface: "" is the page, and any other is a scroller's or frame's selector. */
interface Place { surface: string; rect: Rect }

interface Ask { horizon?: number; hold?: boolean; giveUp?: boolean }
interface Told { waiting: boolean; reactive: boolean }

/** Something whose content is captured from end to end. */
interface Surface {
  element: Element;
  kind: 'document' | 'scroller' | 'frame' | 'element';
  /** Whether scroll offsets run from below zero up to zero, as in right-to-left text. */
  backwards: { x: boolean; y: boolean };
  /** Where an element was at the last look, to notice content that shifts between two looks. */
  anchor?: { element: Element | null; y: number; height: number };
}

interface Wait { horizon: number; quiet: number; patience: number }
