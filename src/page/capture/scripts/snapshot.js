// The document as text, for the pack's dom.html.gz and signature.json.

const SIGNATURE_NODES = 5000;

function documentFacts() {
  return {
    url: location.href,
    title: document.title,
    contentType: document.contentType,
    fitsPhones: document.querySelector('meta[name="viewport" i]') !== null,
  };
}

function documentHtml() {
  // Some frameworks copy what is typed into the attribute.
  for (const field of findAll('input[type="password" i]')) field.removeAttribute('value');
  const doctype = document.doctype ? `<!DOCTYPE ${document.doctype.name}>` : '';
  return doctype + document.documentElement.outerHTML.replaceAll(new RegExp(` ${MARK}="[-m\\d ]*"`, 'g'), '');
}

/** FNV-1a and the length: enough to tell that a text has changed. @param {string} text */
function shortDigest(text) {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return `${(hash >>> 0).toString(16).padStart(8, '0')}-${text.length}`;
}

function documentSignature() {
  const nodes = [];
  /** @type {[Element, string][]} */
  const stack = document.body ? [[document.body, 'body']] : [];
  for (let next = stack.pop(); next; next = nodes.length < SIGNATURE_NODES ? stack.pop() : undefined) {
    const [element, path] = next;
    const attrs = element
      .getAttributeNames()
      .filter(name => name !== MARK)
      .sort()
      .map(name => `${name}=${element.getAttribute(name)?.slice(0, 500)}`);
    const text = [...element.childNodes]
      .map(node => (node instanceof Text ? node.data : ''))
      .join('')
      .trim();
    nodes.push({
      path,
      tag: element.localName,
      attrs: attrs.join('\u001f'),
      text: text ? shortDigest(text) : undefined,
    });
    const children = [...element.children].map(
      (child, i) => /** @type {[Element, string]} */ ([child, `${path}>${child.localName}:${i}`]),
    );
    for (const child of children.reverse()) stack.push(child);
  }
  const stylesheets = [...document.styleSheets].map((it, i) => ({
    key: it.href ?? `inline:${i}`,
    kind: it.href ? 'external' : 'inline',
    digest: sheetDigest(it),
  }));
  return { nodes, stylesheets, truncated: stack.length > 0 || undefined };
}

/** @param {CSSStyleSheet} styles */
function sheetDigest(styles) {
  try {
    return shortDigest([...styles.cssRules].map(rule => rule.cssText).join('\n'));
  } catch {
    // The rules of a sheet from another origin cannot be read.
    return 'unavailable';
  }
}
