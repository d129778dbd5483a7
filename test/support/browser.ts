import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { launch } from 'puppeteer-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';

const onPath = (...names) =>
  execFileSync('sh', ['-c', names.map((name) => `command -v ${name}`).join(' || ')], { encoding: 'utf8' }).trim();

export const BROWSERS = {
  Chromium: () => ({
    executablePath: process.env.CHROMIUM ?? onPath('chromium', 'google-chrome'),
    // Its sandbox does not start as root.
    args: ['--disable-component-update', ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])],
  }),
  Firefox: () => ({ browser: 'firefox', executablePath: process.env.FIREFOX ?? onPath('firefox-esr', 'firefox') }),
};

/** Starts a browser for the enclosing suite. Returns a function that opens a file, and fails the test on any request, dialog or error. */
export function useBrowser(name) {
  let browser;
  beforeAll(async () => {
    browser = await launch(BROWSERS[name]());
  });
  afterAll(() => browser?.close());
  return async (path, width = 1280) => {
    const page = await browser.newPage();
    const { href } = pathToFileURL(path);
    const trouble = [];
    // Firefox reports a font of its own, as a data URL.
    const isLocal = (url) => url.startsWith(href) || url.startsWith('data:font/');
    page.on('request', (request) => isLocal(request.url()) || trouble.push(request.url()));
    for (const event of ['dialog', 'pageerror', 'console'])
      page.on(event, (cause) => trouble.push(`${event} ${cause.text?.() ?? cause}`));
    onTestFinished(async () => {
      await page.close();
      expect(trouble).toEqual([]);
    });
    await page.setViewport({ width, height: 800 });
    await page.goto(href);
    return page;
  };
}

/** The text of each match that is displayed, on the screen or beyond it. */
export function visible(page, selector) {
  return page.$$eval(selector, (elements) =>
    elements.filter((element) => element.checkVisibility()).map((element) => element.textContent),
  );
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/** Replaces the filter in one stroke, as pasting does. */
export async function filterBy(page, text) {
  await page.$eval(
    '#filter',
    (input, value) => {
      input.blur();
      input.focus();
      input.value = value;
      input.dispatchEvent(new Event('input'));
    },
    text,
  );
}
