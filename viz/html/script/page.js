// Starts the page: its tabs, links and keys. A view is drawn when it is first shown.

const views = findAll(document, '.view');
const tabs = /** @type {HTMLAnchorElement[]} */ (findAll(document, 'header nav a'));
const notice = make('p', {class: 'notice', role: 'alert'});

/** @type {Map<HTMLElement, {draw: () => void}>} */
const widgets = new Map();

/** @param {HTMLElement} holder */
function startWidget(holder) {
    const data = DATA.widgets[Number(holder.dataset.widget)];
    if (holder.classList.contains('timeline')) {
        return new Timeline(holder, /** @type {TimelineData} */ (data));
    }
    if (holder.classList.contains('flames')) {
        return new Flames(holder, /** @type {{choices: Flame[]}} */ (data));
    }
    if (holder.classList.contains('owners')) {
        return new Owners(holder, /** @type {OwnersData} */ (data));
    }
    return new Lifecycle(holder, /** @type {LifecycleData} */ (data));
}

/** @param {string} selector */
function findVisible(selector) {
    return findAll(document, selector).filter(element => element.offsetParent);
}

function drawWidgets() {
    for (const holder of findVisible('[data-widget]')) {
        const widget = widgets.get(holder) || startWidget(holder);
        widgets.set(holder, widget);
        widget.draw();
    }
}

/** The id in the address. Chats and mail programs may have escaped its colons. */
function addressedId() {
    return unescapeBytes(location.hash.slice(1), '%');
}

/**
 * @param {string} text
 * @param {string} sign That stands before the two hexadecimal digits of a byte.
 */
function unescapeBytes(text, sign) {
    return text.replace(new RegExp(`(${sign}[0-9a-f]{2})+`, 'gi'), run => new TextDecoder().decode(
        Uint8Array.from(run.split(sign).slice(1), digits => parseInt(digits, 16))));
}

/** @param {string} id That no element has. */
function explainMissing(id) {
    const signature = unescapeBytes(id.replace(/^finding-/, ''), '~');
    return id.startsWith('finding-')
        ? ['The link leads to a finding that this page does not have: ',
           make('code', {}, signature),
           ' It may have been fixed, or its function may have been renamed.']
        : [`The link leads to “${id}”, which this page does not have.`];
}

function followAddress() {
    const id = addressedId();
    const target = document.getElementById(id);
    const view = (target && target.closest('.view')) || views[0];
    const place = savedPlace();
    views.forEach(each => {
        each.hidden = each !== view;
    });
    tabs.forEach(tab => tab.setAttribute('aria-current', String(tab.hash === `#${view.id}`)));
    notice.replaceChildren(...id && !target ? explainMissing(id) : []);
    keepRoomAt(0);
    drawWidgets();
    const isFinding = target instanceof HTMLDetailsElement;
    if (isFinding) {
        target.open = true;
        findOne(target, 'summary').focus({preventScroll: true});
    }
    if (isFinding && place === null) {
        target.scrollIntoView();
    } else {
        scrollTo(0, place || 0);
    }
}

/** @param {HTMLElement} choice */
function startChoice(choice) {
    const sections = findAll(choice, ':scope > section');
    const choose = (/** @type {number} */ chosen) => sections.forEach((section, index) => {
        section.hidden = index !== chosen;
    });
    const select = menu('Show', sections.map(each => each.children[0].textContent || ''), () => {
        choose(select.selectedIndex);
        drawWidgets();
    });
    choose(0);
    if (sections.length > 1) {
        choice.prepend(controls(select));
    }
}

/** @param {number} direction */
function stepThroughFindings(direction) {
    const findings = findAll(document, '.finding');
    const current = findings.findIndex(finding => finding.id === addressedId());
    const next = findings[Math.max(current + direction, 0)];
    if (next) {
        savePlace();
        location.hash = next.id;
    }
}

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
    '/': () => findVisible('input[type=search]').slice(0, 1).forEach(input => input.focus()),
    j: () => stepThroughFindings(1),
    k: () => stepThroughFindings(-1),
    t: switchTheme,
};

/** @param {KeyboardEvent} event */
function pressShortcut(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey) {
        return;
    }
    if (target.matches('input[type=search], select')) {
        if (event.key === 'Escape') {
            target.blur();
        }
    } else if (event.key in SHORTCUTS) {
        SHORTCUTS[event.key]();
        event.preventDefault();
    }
}

function startPage() {
    tabs.forEach((tab, index) => {
        SHORTCUTS[index + 1] = () => tab.click();
    });
    const keys = `${tabs.length ? `1–${tabs.length} views, ` : ''}j and k findings, / search, ` +
        't theme. In a chart: the arrows, + and −, Esc.';
    findOne(document, 'header').append(button('Light / dark', switchTheme));
    document.body.append(make('footer', {class: 'muted'}, `Keys: ${keys}`));
    findOne(document, 'main').prepend(notice);
    restoreTheme();
    rememberPlaces();
    startTips();
    findAll(document, '.choice').forEach(startChoice);
    findAll(document, '.table').forEach(holder => new Table(holder));
    addEventListener('hashchange', followAddress);
    addEventListener('resize', drawWidgets);
    addEventListener('keydown', pressShortcut);
    followAddress();
}

startPage();
