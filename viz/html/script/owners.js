// The owners of the heap: a treemap of one owner, the way up to its holders, and what it holds.

const MAP_HEIGHT = 420;
const TITLE_HEIGHT = 18;

/**
 * @typedef {object} Owner
 * @property {Owner | null} parent
 * @property {Owner[]} children The largest first.
 * @property {string} label
 * @property {string} what
 * @property {number} bytes That would be freed if it let go.
 * @property {number} total With what it shares.
 * @property {boolean} isExpired
 * @property {number[]} contents Rows of the data.
 * @property {number[]} shares Likewise.
 */

/**
 * Gives one for each row.
 * @param {OwnersData} data
 */
function growOwners({owners, contents, shares}) {
    /** @type {Owner[]} */
    const all = [];
    owners.parent.forEach((number, row) => {
        const parent = number === null ? null : all[number];
        all.push({parent, children: [], label: owners.label[row], what: owners.what[row],
                  bytes: owners.bytes[row], total: owners.total[row],
                  isExpired: Boolean(owners.is_expired[row]), contents: [], shares: []});
        if (parent) {
            parent.children.push(all[row]);
        }
    });
    all.forEach(owner => owner.children.sort((a, b) => b.total - a.total));
    contents.owner.forEach((owner, row) => all[owner].contents.push(row));
    shares.owner.forEach((owner, row) => all[owner].shares.push(row));
    return all;
}

/**
 * From the whole heap down to `owner`.
 * @param {Owner} owner
 */
function holdersOf(owner) {
    const path = [owner];
    while (path[0].parent) {
        path.unshift(path[0].parent);
    }
    return path;
}

/**
 * @param {string[]} headings Those that begin with a space are of numbers.
 * @param {Child[][][]} rows
 */
function plainTable(headings, rows) {
    const isNumber = headings.map(heading => heading.startsWith(' '));
    const head = headings.map(
        (heading, index) => make('th', {class: isNumber[index] ? 'number' : ''}, heading.trim()));
    const body = rows.map(cells => make('tr', {}, ...cells.map(
        (cell, index) => make('td', isNumber[index] ? {'data-n': ''} : {}, ...cell))));
    return make('table', {}, make('thead', {}, make('tr', {}, ...head)),
                make('tbody', {}, ...body));
}

class Owners {
    /**
     * @param {HTMLElement} holder
     * @param {OwnersData} data
     */
    constructor(holder, data) {
        this.holder = holder;
        this.data = data;
        this.all = growOwners(data);
        this.wanted = '';
        /** @type {WeakMap<Element, Owner>} */
        this.drawn = new WeakMap();
        this.menu = menu('Snapshot', data.snapshots.name, () => this.choose());
        this.menu.selectedIndex = data.snapshots.is_first.indexOf(1);
        this.focus = this.top();
        this.svg = picture();
        this.trail = make('nav', {class: 'trail', 'aria-label': 'Holders'});
        this.status = make('p', {role: 'status'});
        this.note = make('p', {class: 'muted'});
        this.lists = make('div');
        const search = searchBox('Search types and fields', wanted => {
            this.wanted = wanted;
            this.draw();
        });
        holder.append(controls(make('label', {}, 'Snapshot ', this.menu), search,
                               saveButtons(this.svg, 'owners')),
                      this.trail, this.status, this.svg, this.lists, this.note);
        this.svg.addEventListener('click', event => this.visit(this.ownerAt(event)));
        this.svg.addEventListener('keydown', event => this.press(event));
        addTip(this.svg, event => this.describe(this.ownerAt(event)));
    }

    top() {
        return this.all[this.data.snapshots.top[this.menu.selectedIndex]];
    }

    /** Stays as far down the same path as the other snapshot has it. */
    choose() {
        const path = holdersOf(this.focus).slice(1);
        this.focus = this.top();
        for (const step of path) {
            const next = this.focus.children.find(child => child.label === step.label);
            if (!next) {
                break;
            }
            this.focus = next;
        }
        this.draw();
    }

    /** @param {Pointer} event */
    ownerAt(event) {
        return this.drawn.get(/** @type {Element} */ (event.target));
    }

    /**
     * The button that was pressed goes away, so the keys go to the map.
     * @param {Owner | null | undefined} owner
     */
    visit(owner) {
        if (owner) {
            this.focus = owner;
            this.draw();
            this.svg.focus({preventScroll: true});
        }
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        const {parent, children} = this.focus;
        const siblings = parent ? parent.children : [];
        const place = siblings.indexOf(this.focus);
        /** @type {Record<string, Owner | null>} */
        const moves = {ArrowUp: parent, ArrowDown: children[0], ArrowLeft: siblings[place - 1],
                       ArrowRight: siblings[place + 1], Escape: this.top()};
        if (event.key in moves && !event.altKey) {
            this.visit(moves[event.key]);
            event.preventDefault();
        }
    }

    /** @param {Owner} owner */
    matches(owner) {
        return this.wanted !== '' && owner.parent !== null &&
            `${owner.label} ${owner.what}`.toLowerCase().includes(this.wanted);
    }

    /**
     * @param {Owner} owner
     * @returns {Owner[]}
     */
    matchesBelow(owner) {
        return owner.children.flatMap(
            child => [...this.matches(child) ? [child] : [], ...this.matchesBelow(child)]);
    }

    /** @param {Owner | undefined} owner */
    describe(owner) {
        return !owner ? [] : [
            [make('strong', {}, owner.label), make('b', {}, words(owner.total, 'bytes'))],
            [make('span', {class: 'where'}, owner.what)]];
    }

    /**
     * @param {Owner} owner
     * @param {Area} area
     * @param {{hue: number, depth: number}} tint
     */
    drawTile(owner, {x, y, width, height}, {hue, depth}) {
        const isMatch = this.matches(owner);
        const fill = isMatch ? '#7a3fd1'
                             : `hsl(${hue}, ${owner.isExpired ? 0 : 55}%, ${72 + depth % 4 * 5}%)`;
        const rect = shape('rect', {x: x.toFixed(1), y: y.toFixed(1), width: width.toFixed(1),
                                    height: height.toFixed(1), rx: 2, fill, stroke: '#1c212866',
                                    class: isMatch ? 'match' : ''});
        this.drawn.set(rect, owner);
        this.svg.append(rect);
        const short = `${owner.label} · ${words(owner.total, 'bytes')}`;
        const label = [owner.what ? `${short} · ${owner.what}` : short, short].find(
            text => fitted(text, width - 8) === text) || fitted(owner.label, width - 8);
        if (label && height >= TITLE_HEIGHT) {
            this.svg.append(
                shape('text', {x: x + 4, y: y + 13, fill: isMatch ? '#fff' : '#1c2128'}, label));
        }
    }

    /**
     * @param {Owner} owner
     * @param {Area} area
     * @param {{hue: number, depth: number}} tint
     */
    drawBranch(owner, area, tint) {
        const EDGE = 3;
        this.drawTile(owner, area, tint);
        const inside = {x: area.x + EDGE, y: area.y + TITLE_HEIGHT, width: area.width - 2 * EDGE,
                        height: area.height - TITLE_HEIGHT - EDGE};
        const children = owner.children.filter(child => child.total > 0);
        tiles(children.map(child => child.total), owner.total, inside).forEach((tile, index) => {
            // The largest child keeps its holder's colour. Purple is left for matches.
            const hue = (tint.hue + index * 83) % 230;
            if (tile.width >= EDGE && tile.height >= EDGE) {
                this.drawBranch(children[index], tile, {hue, depth: tint.depth + 1});
            }
        });
    }

    /**
     * @param {Owner[]} owners
     * @param {(owner: Owner) => string} name
     * @param {string} heading
     */
    ownerTable(owners, name, heading) {
        return plainTable([heading, 'holds', ' would free', ' with shared'], owners.map(owner => [
            [button(name(owner), () => this.visit(owner))],
            [owner.what, owner.isExpired ? ' (no owner is left)' : ''],
            [words(owner.bytes, 'bytes')], [words(owner.total, 'bytes')]]));
    }

    drawLists() {
        const MOST_MATCHES = 50;
        const {focus, data: {contents, shares}} = this;
        const matches = this.matchesBelow(this.top()).sort((a, b) => b.total - a.total);
        const lists = {
            matches: this.ownerTable(
                matches.slice(0, MOST_MATCHES),
                owner => holdersOf(owner).slice(1).map(each => each.label).join(' > '),
                `matches (${words(matches.length, 'count')})`),
            contents: plainTable(['objects here', 'made at', ' own size'], focus.contents.map(
                row => [[contents.what[row]], frameNodes(contents.site[row]),
                        [words(contents.bytes[row], 'bytes')]])),
            shares: plainTable(['other pointers to them', 'from'], focus.shares.map(
                row => [[shares.relation[row]],
                        [button(shares.path[row], () => this.visit(this.all[shares.from[row]]))]])),
            held: this.ownerTable(focus.children, owner => owner.label,
                                  focus.parent ? 'field' : 'root'),
        };
        this.lists.replaceChildren(...Object.entries(lists)
            .filter(([, table]) => table.tBodies[0].rows.length)
            .map(([name, table]) => make('div', {class: `list ${name}`}, table)));
    }

    draw() {
        const {focus, data: {snapshots}} = this;
        const [width, chosen] = [this.holder.clientWidth, this.menu.selectedIndex];
        const path = holdersOf(focus);
        clearPicture(this.svg, width, MAP_HEIGHT, `Bytes by owner at ${snapshots.name[chosen]}: ` +
                     path.map(each => each.label).join(' › '));
        this.drawBranch(focus, {x: 0, y: 0, width, height: MAP_HEIGHT},
                        {hue: 205, depth: path.length - 1});
        this.trail.replaceChildren(
            ...path.slice(0, -1).flatMap(each => [button(each.label, () => this.visit(each)), '›']),
            make('strong', {}, focus.label));
        const shared = focus.total - focus.bytes;
        this.status.textContent = [
            focus.what ? `${focus.what}.` : '',
            focus.isExpired ? 'No owner is left: weak pointers keep only the memory.' : '',
            focus.parent ? `Letting go here would free ${words(focus.bytes, 'bytes')} ` +
                `(${percent(focus.bytes, this.top().total)}).` : `${words(focus.total, 'bytes')}.`,
            shared > 0 ? `${words(shared, 'bytes')} more has other owners too.` : '',
            this.wanted && !this.matchesBelow(this.top()).length ? 'Nothing matches.' : '',
        ].join(' ').trim();
        this.drawLists();
        this.note.textContent = [
            'A box lies inside its holder. Click one to go down, or a name above it to go up.',
            snapshots.has_types[chosen] ? '' : 'Build with -g to see types and fields.',
            snapshots.omitted[chosen] ? 'To keep the page small, it leaves out ' +
                `${counted(snapshots.omitted[chosen], 'smaller owner')}; track why has them.` : '',
        ].join(' ').trim();
    }
}
