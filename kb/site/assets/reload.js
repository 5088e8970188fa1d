// Only `kb serve` adds this. It asks, where a stream would hold one of a browser's few connections.
(() => {
  const shown = document.currentScript.dataset.edition;
  async function ask() {
    try {
      if (!document.hidden && (await (await fetch("/edition")).text()) !== shown) location.reload();
    } catch {
      // The server is stopped, and may start again.
    }
    setTimeout(ask, 300);
  }
  ask();
})();
