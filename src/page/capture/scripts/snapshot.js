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

/** Where a page keeps values that no visitor sees. Some frameworks copy a typed password into the attribute. */
const UNSEEN_FIELDS = 'input:is([type="hidden" i], [type="password" i], [hidden])[value]';
const SECRET_META = /token|csrf|xsrf|nonce|secret|session|auth(?!or\b)|key(?!words)/i;

/** The attribute in which an element holds what must stay out of a pack. @param {Element} element */
function secretAttribute(element) {
  if (element.matches(UNSEEN_FIELDS)) return 'value';
  return element.matches('meta[content]') && SECRET_META.test(element.getAttribute('name') ?? '') ? 'content' : null;
}

/** The name and value of each of those, which the page may repeat elsewhere. */
function documentFields() {
  return findAll('input, meta').flatMap(element => {
    const isPassword = element instanceof HTMLInputElement && element.type === 'password';
    if (isPassword) return [['password', element.value]];
    const attribute = secretAttribute(element);
    return attribute ? [[element.getAttribute('name') ?? element.id, element.getAttribute(attribute)]] : [];
  });
}

/** Takes out those values, and the text of scripts, where anything may be a credential. @param {ParentNode} copy */
function removeSecrets(copy) {
  for (const element of copy.querySelectorAll('input, meta, script, template, noscript, [srcdoc]')) {
    const attribute = element.hasAttribute('srcdoc') ? 'srcdoc' : secretAttribute(element);
    if (attribute && element.getAttribute(attribute)) element.setAttribute(attribute, '[redacted]');
    if (element.matches('script, noscript')) element.replaceChildren();
    if (element instanceof HTMLTemplateElement) removeSecrets(element.content);
  }
}

function documentHtml() {
  // In a document with no window, a copy loads and runs nothing.
  const copy = document.implementation.createHTMLDocument().importNode(document.documentElement, true);
  removeSecrets(copy);
  const doctype = document.doctype ? `<!DOCTYPE ${document.doctype.name}>` : '';
  return doctype + copy.outerHTML.replaceAll(new RegExp(` ${MARK}="[-m\\d ]*"`, 'g'), '');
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
    const left = [MARK, 'srcdoc', secretAttribute(element)];
    const attrs = element
      .getAttributeNames()
      .filter(name => !left.includes(name))
      .sort()
      .map(name => `${name}=${element.getAttribute(name)?.replace(/^(.{500}).+/s, '$1…')}`);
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

/** Each text that is drawn, with how far down the page it is. */
function documentTexts() {
  const [texts, range] = [/** @type {[number, string][]} */ ([]), document.createRange()];
  walk(document.documentElement, element => {
    if (element.matches('script, style, textarea') || (masks && element.matches(masks))) return false;
    for (let node = element.firstChild; node; node = node.nextSibling) {
      const words = node instanceof Text ? node.data.trim().slice(0, 200).replace(/\s+/g, ' ') : '';
      if (!/[\p{L}\p{N}]/u.test(words) || !element.checkVisibility({ visibilityProperty: true })) continue;
      range.selectNodeContents(node);
      const { top, width } = range.getBoundingClientRect();
      if (width > 0) texts.push([Math.round(top + scrollY), words]);
    }
    return true;
  });
  return texts;
}

/** The addresses that the page's links lead to. */
function documentLinks() {
  return findAll('a[href]:not([download])').flatMap(link => (link instanceof HTMLAnchorElement ? [link.href] : []));
}
