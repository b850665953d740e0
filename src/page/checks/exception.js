// Errors that no script caught. Whether the page suffers from one, only a look at it can tell.
//
// - **Asks** about each uncaught exception and unhandled rejection, with its file and line. It has no hits: an
//   exception that leaves the page empty is named in the hit of `render`.

registry.set('exception', {
  watched() {
    for (const fault of isOwnDocument() ? faults : []) {
      if (fault.kind === 'exception')
        raiseAboutDocument(true, undefined, `Is something missing or broken here? ${describeFault(fault)}.`);
    }
  },
});
