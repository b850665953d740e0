/**
 * Runs in the page's own world. An item that the page has set since is left alone.
 * @param {{origin: string, localStorage: {name: string, value: string}[]}[]} origins
 */
function fillStorage(origins) {
  for (const { name, value } of origins.find(it => it.origin === location.origin)?.localStorage ?? []) {
    if (localStorage.getItem(name) === null) localStorage.setItem(name, value);
  }
}
