/** How long a view takes to appear. */

/** What is on screen once a view has its data. */
export const DRAWN = {
  overview: ".rows li",
  graph: ".node",
  board: ".card.todo",
  list: ".todo-row",
  agents: ".turn-row",
  budget: ".shares",
  goal: ".facts",
};

/** From the start of navigation, with a new profile that has yet to sign in, to the frame after the data is drawn. */
export async function firstPaintMs(browser, daemon, place, selector) {
  const [page, link] = await Promise.all([browser.newPage(), daemon.rota(["ui", "--print"])]);
  await page.addInitScript((selector) => {
    window.painted = new Promise((resolve) => {
      const look = () =>
        document.querySelector(selector) ? setTimeout(() => resolve(performance.now())) : requestAnimationFrame(look);
      look();
    });
  }, selector);
  await page.goto(link.replace("#/?", `#/${place}${place.includes("?") ? "&" : "?"}`), { waitUntil: "commit" });
  const ms = await page.evaluate(() => window.painted);
  await page.close();
  return ms;
}
