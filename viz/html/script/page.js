// Starts the page: its tabs, links, theme and keys. A view is drawn when it is first shown.

const views = findAll(document, '.view');
const tabs = /** @type {HTMLAnchorElement[]} */ (findAll(document, 'header nav a'));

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

function followAddress() {
    const target = document.getElementById(location.hash.slice(1));
    const view = (target && target.closest('.view')) || views[0];
    views.forEach(each => {
        each.hidden = each !== view;
    });
    tabs.forEach(tab => tab.setAttribute('aria-current', String(tab.hash === `#${view.id}`)));
    tip.hidden = true;
    drawWidgets();
    if (target instanceof HTMLDetailsElement) {
        target.open = true;
        target.scrollIntoView();
        findOne(target, 'summary').focus({preventScroll: true});
    } else {
        scrollTo(0, 0);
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

function switchTheme() {
    const root = document.documentElement;
    root.dataset.theme = getComputedStyle(root).colorScheme === 'dark' ? 'light' : 'dark';
}

/** @param {number} direction */
function stepThroughFindings(direction) {
    const findings = findAll(document, '.finding');
    const current = findings.findIndex(finding => `#${finding.id}` === location.hash);
    const next = findings[Math.max(current + direction, 0)];
    if (next) {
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
    document.body.append(make('footer', {class: 'muted'}, `Keys: ${keys}`), tip);
    findAll(document, '.choice').forEach(startChoice);
    findAll(document, '.table').forEach(holder => new Table(holder));
    addEventListener('hashchange', followAddress);
    addEventListener('resize', drawWidgets);
    addEventListener('keydown', pressShortcut);
    followAddress();
}

startPage();
