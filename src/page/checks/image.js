// Images that did not load, and images drawn out of proportion.
//
// - **Reports** an image, poster or CSS background that did not load, and a bitmap drawn more than 20% out of
//   proportion.
// - **Minor** is 10% to 20% out of proportion.
// - **Asks** about an image that is still loading or has no source, a lost or stretched background behind text, and a
//   stretched decoration (positioned, and with no `alt` that says what it shows).
// - **Leaves** `object-fit`, the proportions of SVG files, and spacers and rules.

/** Smaller images are spacers, rules and counters. */
const LEAST_PICTURE = 12;
/** The `alt` of a decoration. */
const SAYS_NOTHING = /^(image|img|picture|background|bg|pattern|shape|decoration)?[\s\d._-]*$/i;
/** By how much a picture is out of proportion when that can be seen, and when it looks broken. */
const DISTORTION = { seen: 1.1, broken: 1.2 };
/**
 * The image at each address, once it has loaded or failed, or null if it is slow.
 * @type {Map<string, Promise<HTMLImageElement | null>>}
 */
const probes = new Map();

registry.set('image', {
  async view({ boxes }) {
    const fresh = boxes.filter(it => it.isNew && Math.min(it.rect.width, it.rect.height) > 2);
    for (const box of fresh) if (box.element instanceof HTMLImageElement) judgeImage(box.element, box);
    await Promise.all(fresh.flatMap(box => otherSources(box).map(address => judgeSource(box, address))));
  },
});

/** An address may hold a token, and its last part is enough to find the file. @param {string} address */
function fileNameOf(address) {
  return address.startsWith('data:') ? 'data: address' : quoted(address.split(/[?#]/)[0]?.split('/').at(-1) ?? '');
}

/** @param {HTMLImageElement} image @param {Box} box */
function judgeImage(image, { rect, traits }) {
  if (!isReachable(rect, traits.outer)) return;
  const { naturalWidth, naturalHeight } = image;
  const address = image.currentSrc || image.src;
  const name = `${fileNameOf(address)} in ${styleNameOf(image)}`;
  const cause = withoutOrigin(address.split(/[?#]/)[0] ?? '');
  if (!image.complete) return question(image, rect, `Is an image missing here? ${name} was still loading.`);
  if (!address && !image.hasAttribute('src'))
    return question(image, rect, `Is an image missing here? ${wordsAndNameOf(image)} has no source.`);
  if (!naturalWidth && !naturalHeight) return hit(image, rect, `the image ${name} did not load`, cause);

  if (traits.style.objectFit !== 'fill' || traits.turned) return;
  const [left = 0, right = 0, top = 0, bottom = 0] = ['left', 'right', 'top', 'bottom'].map(it =>
    parseFloat(traits.style.getPropertyValue(`padding-${it}`)),
  );
  const width = ((image.clientWidth - left - right) * rect.width) / image.offsetWidth;
  const height = ((image.clientHeight - top - bottom) * rect.height) / image.offsetHeight;
  const distortion = distortionOf(image, width, height);
  if (!distortion) return;
  const what = `the image ${name} ${distortion.what}`;
  if (SAYS_NOTHING.test(image.alt) && /absolute|fixed/.test(traits.style.position))
    question(image, rect, `Does it look distorted that ${what}?`);
  else (distortion.isSlight ? minorHit : hit)(image, rect, what);
}

/**
 * How an image is out of proportion at this size, if it is.
 * @param {HTMLImageElement} image
 * @param {number} width
 * @param {number} height
 */
function distortionOf({ naturalWidth, naturalHeight, currentSrc }, width, height) {
  // A vector image keeps its own proportions inside any box.
  if (
    /\.svgz?([?#]|$)|^data:image\/svg/i.test(currentSrc) ||
    !(Math.min(naturalWidth, naturalHeight, width, height) >= LEAST_PICTURE)
  )
    return null;
  const stretch = width / height / (naturalWidth / naturalHeight);
  const error = Math.min(Math.abs(width - width / stretch), Math.abs(height - height * stretch));
  const factor = Math.max(stretch, 1 / stretch);
  if (factor <= DISTORTION.seen || error < 3) return null;
  const what = `is ${naturalWidth}x${naturalHeight} px, and is drawn too ${stretch > 1 ? 'wide' : 'narrow'} for its height`;
  return { what, isSlight: factor <= DISTORTION.broken };
}

/** The images that an element shows without saying whether they loaded. @param {Box} box */
function otherSources({ element, traits }) {
  const { backgroundImage } = traits.style;
  const sources = backgroundImage.includes('image-set')
    ? []
    : [...backgroundImage.matchAll(/url\("(.*?)"\)/g)].map(it => it[1] ?? '');
  if (element instanceof HTMLVideoElement) sources.push(element.poster);
  if (element instanceof HTMLInputElement && element.type === 'image') sources.push(element.src);
  if (element instanceof SVGImageElement) sources.push(element.href.baseVal);
  return sources.filter(it => it && !it.startsWith('data:'));
}

/** @param {Box} box @param {string} address */
async function judgeSource({ element, rect, traits }, address) {
  if (!isReachable(rect, traits.outer)) return;
  // An image that the page has loaded is answered from memory.
  const probe =
    probes.get(address) ??
    new Promise(resolve => {
      const image = Object.assign(new Image(), {
        onload: () => resolve(image),
        onerror: () => resolve(image),
        src: address,
      });
      if (image.complete && image.naturalWidth) resolve(image);
      setTimeout(resolve, 5000, null);
    });
  probes.set(address, probe);
  const image = await probe;
  if (!image) return;
  const [, across, acrossUnit, down, downUnit] =
    /^([\d.]+)(px|%) ([\d.]+)(px|%)$/.exec(traits.style.backgroundSize) ?? [];
  const width = Number(across) * (acrossUnit === '%' ? element.clientWidth / 100 : 1);
  const height = Number(down) * (downUnit === '%' ? element.clientHeight / 100 : 1);
  const distortion = distortionOf(image, width, height);
  if (image.naturalWidth && !distortion) return;
  const what = `the image ${fileNameOf(address)} in ${styleNameOf(element)} ${distortion?.what ?? 'did not load'}`;
  const cause = distortion ? '' : withoutOrigin(address.split(/[?#]/)[0] ?? '');
  // Behind text, a background may be a texture, or have a colour under it that does as well.
  if (excerptOf(element)) question(element, intersection(rect, viewportRect()), `Does it show that ${what}?`, cause);
  else (distortion?.isSlight ? minorHit : hit)(element, rect, what, cause);
}
