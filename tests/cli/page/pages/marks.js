// A marker is a 24 px square whose colour holds its number. A page's title says how many it has.
const mark = n => `<i style="display:inline-block;flex:none;vertical-align:top;width:24px;height:24px;background:rgb(${n},77,201)"></i>`;
const each = (from, to, html) => Array.from({ length: to - from }, (_, i) => html(from + i)).join('');
/** Rows of that height, each with a marker. */
const rows = (from, to, height) => each(from, to, n => `<div style="height:${height}px">${mark(n)} Row ${n}</div>`);
const put = html => document.write(html);
put('<meta name="viewport" content="width=device-width"><style>body{margin:0;font:16px/24px sans-serif}</style>');
