// Makes a table sortable and searchable. Only the rows that are shown are in the page.

const FIRST_ROWS = 50;
const SEARCHABLE_ROWS = 8;

/** @param {HTMLElement} row */
function stackOf(row) {
    const cell = /** @type {HTMLElement | null} */ (row.querySelector('[data-stack]'));
    return cell ? DATA.stacks[Number(cell.dataset.stack)] : [];
}

/**
 * @param {HTMLTableRowElement} row
 * @param {HTMLElement} toggle
 */
function toggleStack(row, toggle) {
    const opens = toggle.getAttribute('aria-expanded') !== 'true';
    toggle.setAttribute('aria-expanded', String(opens));
    if (!opens) {
        /** @type {Element} */ (row.nextElementSibling).remove();
        return;
    }
    const items = stackOf(row).map(
        frame => make('li', {class: DATA.frames[frame][2] ? 'muted' : ''}, ...frameNodes(frame)));
    const list = make('ol', {class: 'stack'}, ...items);
    row.after(make('tr', {class: 'opened'}, make('td', {colspan: row.cells.length}, list)));
}

class Table {
    /** @param {HTMLElement} holder Of the table element. */
    constructor(holder) {
        this.heads = findAll(holder, 'th');
        this.body = findOne(holder, 'tbody');
        const waiting = holder.querySelector('template');
        this.rows = /** @type {HTMLTableRowElement[]} */ (
            [...findAll(this.body, 'tr'), ...(waiting ? findAll(waiting.content, 'tr') : [])]);
        this.limit = FIRST_ROWS;
        this.wanted = '';
        this.status = make('span', {class: 'muted', role: 'status'});
        this.more = button('Show more', () => {
            this.limit *= 4;
            this.show();
        });
        if (this.rows.length > SEARCHABLE_ROWS) {
            const label = holder.querySelector('.stacks') ? 'Search rows and stacks' : 'Search';
            holder.before(controls(searchBox(label, wanted => {
                this.wanted = wanted;
                this.limit = FIRST_ROWS;
                this.show();
            }), this.status));
        }
        holder.after(this.more);
        this.heads.forEach((head, column) => {
            if (this.rows.length > 1 && !head.classList.contains('stacks')) {
                head.replaceChildren(button(head.textContent || '', () => this.sort(column)));
            }
        });
        this.show();
    }

    /** @param {number} column */
    sort(column) {
        const head = this.heads[column];
        const isNumber = head.classList.contains('number');
        const before = head.getAttribute('aria-sort');
        const falls = before ? before === 'ascending' : isNumber;
        this.heads.forEach(each => each.removeAttribute('aria-sort'));
        head.setAttribute('aria-sort', falls ? 'descending' : 'ascending');
        const collator = new Intl.Collator('en', {numeric: true});
        const keyed = this.rows.map(row => {
            const cell = row.cells[column];
            return {row, number: Number(cell.dataset.n || 0), text: cell.textContent || ''};
        });
        keyed.sort((a, b) => (falls ? -1 : 1) *
            (isNumber ? a.number - b.number : collator.compare(a.text, b.text)));
        this.rows = keyed.map(each => each.row);
        this.show();
    }

    matchingRows() {
        if (!this.wanted) {
            return this.rows;
        }
        const matches = (/** @type {string | null} */ text) =>
            (text || '').toLowerCase().includes(this.wanted);
        const frames = DATA.frames.map(([name, where]) => matches(`${name} ${where}`));
        return this.rows.filter(row =>
            Array.from(row.cells).some(cell => !cell.dataset.stack && matches(cell.textContent)) ||
            stackOf(row).some(frame => frames[frame]));
    }

    show() {
        const rows = this.matchingRows();
        const shown = rows.slice(0, this.limit);
        this.body.replaceChildren(...shown);
        for (const row of shown) {
            for (const cell of findAll(row, '[data-stack]')) {
                const toggle = button(counted(stackOf(row).length, 'frame'),
                                      () => toggleStack(row, toggle));
                cell.replaceChildren(filled(toggle, {'aria-expanded': 'false'}, []));
            }
        }
        const all = counted(rows.length, this.wanted ? 'matching row' : 'row');
        this.status.textContent = shown.length < rows.length ? `${shown.length} of ${all}` : all;
        this.more.hidden = shown.length === rows.length;
    }
}
