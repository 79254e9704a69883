// What the page keeps for its reader: the place in each entry of the history, and the theme.

const THEME_KEY = 'libtrack-theme';

let scrollTimer = 0;

function savePlace() {
    clearTimeout(scrollTimer);
    if (savedPlace() !== scrollY) {
        history.replaceState({scrollY}, '');
    }
}

/** @returns {number | null} Where this entry of the history was left, unless it is new. */
function savedPlace() {
    return history.state && history.state.scrollY;
}

/**
 * Keeps the page long enough for the window to stay at `top`. Otherwise a table that gets shorter
 * would pull everything down under the pointer.
 * @param {number} top
 */
function keepRoomAt(top) {
    document.body.style.minHeight = top ? `${top + document.documentElement.clientHeight}px` : '';
}

/** The browser cannot restore a place itself: it would try while the view is still hidden. */
function rememberPlaces() {
    const REST_MS = 150; // browsers limit how often the history is written
    history.scrollRestoration = 'manual';
    addEventListener('scroll', () => {
        clearTimeout(scrollTimer);
        scrollTimer = setTimeout(savePlace, REST_MS);
    });
    addEventListener('popstate', () => clearTimeout(scrollTimer));
    addEventListener('click', savePlace, {capture: true});
    for (const type of ['mousedown', 'keydown']) {
        addEventListener(type, () => keepRoomAt(scrollY), {capture: true});
    }
}

/**
 * Browsers can be set to refuse storage. The theme then lasts as long as the page.
 * @param {(storage: Storage) => void} use
 */
function withStorage(use) {
    try {
        use(localStorage);
    } catch (error) {
        if (!(error instanceof DOMException)) {
            throw error;
        }
    }
}

function restoreTheme() {
    withStorage(storage => {
        document.documentElement.dataset.theme = storage.getItem(THEME_KEY) || '';
    });
}

/** Switching back to the system's theme lets the page follow the system again. */
function switchTheme() {
    const root = document.documentElement;
    const wanted = getComputedStyle(root).colorScheme === 'dark' ? 'light' : 'dark';
    const theme = matchMedia(`(prefers-color-scheme: ${wanted})`).matches ? '' : wanted;
    root.dataset.theme = theme;
    withStorage(storage => storage.setItem(THEME_KEY, theme));
}
