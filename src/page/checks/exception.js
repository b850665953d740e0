// Errors that no script caught. Whether the page suffers from one, only a look at it can tell.

registry.set('exception', {
  watched() {
    for (const fault of isOwnDocument() ? faults : []) {
      if (fault.kind === 'exception')
        raiseAboutDocument(true, undefined, `Is something missing or broken here? ${describeFault(fault)}.`);
    }
  },
});
