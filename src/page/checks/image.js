// Images that did not load, and images drawn out of proportion.

/** Smaller images are spacers, rules and counters. */
const LEAST_PICTURE = 12;
const MAX_DISTORTION = 1.1;
/** Whether each address failed. @type {Map<string, Promise<boolean>>} */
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
  const name = fileNameOf(address);
  if (!image.complete) return question(image, rect, `Is an image missing here? ${name} was still loading.`);
  if (!address && !image.hasAttribute('src')) return question(image, rect, 'Is an image missing here? It has no source.');
  const isVector = /\.svgz?([?#]|$)|^data:image\/svg/i.test(address);
  if (!naturalWidth && !naturalHeight) return hit(image, rect, `the image ${name} did not load`, address);

  // A vector image keeps its own proportions inside any box.
  if (isVector || traits.style.objectFit !== 'fill' || traits.turned) return;
  const [left = 0, right = 0, top = 0, bottom = 0] = ['left', 'right', 'top', 'bottom'].map(it => parseFloat(traits.style.getPropertyValue(`padding-${it}`)));
  const width = (image.clientWidth - left - right) * rect.width / image.offsetWidth;
  const height = (image.clientHeight - top - bottom) * rect.height / image.offsetHeight;
  if (Math.min(naturalWidth, naturalHeight, width, height) < LEAST_PICTURE) return;
  const stretch = (width / height) / (naturalWidth / naturalHeight);
  const error = Math.min(Math.abs(width - width / stretch), Math.abs(height - height * stretch));
  if (Math.max(stretch, 1 / stretch) <= MAX_DISTORTION || error < 3) return;
  const what = `the ${naturalWidth}x${naturalHeight} image ${name} is drawn at ${Math.round(width)}x${Math.round(height)}`;
  if (image.getAttribute('alt') === '' && traits.style.position === 'absolute') question(image, rect, `Does it look distorted that ${what}?`, address);
  else hit(image, rect, what, address);
}

/** The images that an element shows without saying whether they loaded. @param {Box} box */
function otherSources({ element, traits }) {
  const { backgroundImage } = traits.style;
  const sources = backgroundImage.includes('image-set') ? [] : [...backgroundImage.matchAll(/url\("(.*?)"\)/g)].map(it => it[1] ?? '');
  if (element instanceof HTMLVideoElement) sources.push(element.poster);
  if (element instanceof HTMLInputElement && element.type === 'image') sources.push(element.src);
  if (element instanceof SVGImageElement) sources.push(element.href.baseVal);
  return sources.filter(it => it && !it.startsWith('data:'));
}

/** @param {Box} box @param {string} address */
async function judgeSource({ element, rect, traits }, address) {
  if (!isReachable(rect, traits.outer)) return;
  // An image that the page has loaded is answered from memory.
  const probe = probes.get(address) ?? new Promise(resolve => {
    const image = Object.assign(new Image(), { onload: () => resolve(false), onerror: () => resolve(true), src: address });
    if (image.complete && image.naturalWidth) resolve(false);
    setTimeout(resolve, 5000, false);
  });
  probes.set(address, probe);
  if (!await probe) return;
  const name = fileNameOf(address);
  // Behind text, the colour under a background may be all that is needed.
  if (excerptOf(element)) question(element, intersection(rect, viewportRect()), `Does this look wrong without its background? ${name} did not load.`, address);
  else hit(element, rect, `the image ${name} did not load`, address);
}
