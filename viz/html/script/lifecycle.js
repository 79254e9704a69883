// A lane for each resource over time. Each state has a colour, and a texture or height of its own.

const LANES = {height: 22, first: 40};

/** In the order of enum phase in report/analyses/views/phase.h. */
const PHASES = [
    {name: 'loading', colour: '#9bd8ae', height: 8, texture: ''},
    {name: 'loaded', colour: '#2f9e55', height: 14, texture: ''},
    {name: 'reused from the cache', colour: '#f2c230', height: 14,
     texture: 'M-1 1l2-2M0 6l6-6M5 7l2-2'},
    {name: 'idle, awaiting unload', colour: RED, height: 14, texture: 'M2 3h2'},
    {name: 'released', colour: '#9aa3ad', height: 3, texture: ''},
    {name: 'failed', colour: '#9b7bd4', height: 14, texture: 'M0 0l6 6M6 0l-6 6'},
];

/** @param {number} phase */
function phaseFill(phase) {
    return PHASES[phase].texture ? `url(#phase-${phase})` : PHASES[phase].colour;
}

function phaseTextures() {
    return shape('defs', {}, ...PHASES.map((phase, index) => shape('pattern',
        {id: `phase-${index}`, width: 6, height: 6, patternUnits: 'userSpaceOnUse'},
        shape('rect', {width: 6, height: 6, fill: phase.colour}),
        rule(phase.texture, {stroke: '#000', opacity: 0.45, 'stroke-width': 1.2}))));
}

/**
 * @param {number} x
 * @param {number} top
 */
function reloadSign(x, top) {
    return `M${x.toFixed(1)} ${top + 7}l-3.5 -7h7z`;
}

class Lifecycle {
    /**
     * @param {HTMLElement} holder
     * @param {LifecycleData} data
     */
    constructor(holder, data) {
        this.holder = holder;
        this.data = data;
        /** @type {number[][]} The rows of data.spans that each lane has. */
        this.spans = data.lanes.key.map(() => []);
        data.spans.lane.forEach((lane, row) => this.spans[lane].push(row));
        /** @type {number[]} */
        this.shown = [];
        this.top = 0; // of the first lane
        this.limit = LANES.first;
        this.wanted = '';
        this.svg = picture();
        const end = data.spans.to.reduce((most, time) => Math.max(most, time), 0);
        this.axis = new RunAxis(this.svg, {start: 0, end, frames: data.frames}, () => this.draw());
        this.order = menu(
            'Order', ['Most reloads first', 'By first load', 'Largest first', 'By key'],
            () => this.draw());
        this.status = make('span', {class: 'muted', role: 'status'});
        this.more = button('Show more', () => {
            this.limit *= 4;
            this.draw();
        });
        const search = searchBox('Search keys and types', wanted => {
            this.wanted = wanted;
            this.draw();
        });
        holder.append(controls(search, this.order, ...this.axis.controls, this.status,
                              saveButtons(this.svg, 'lifecycle')),
                      this.svg, this.more, make('p', {class: 'muted'}, 'Drag to zoom.'));
        addTip(this.svg, event => this.describe(event));
    }

    matchingLanes() {
        const {key, type, bytes, reloads} = this.data.lanes;
        const start = (/** @type {number} */ lane) =>
            this.data.spans.from[this.spans[lane][0]] || 0;
        const collator = new Intl.Collator('en', {numeric: true});
        /** @type {((a: number, b: number) => number)[]} */
        const orders = [
            (a, b) => reloads[b] - reloads[a] || start(a) - start(b),
            (a, b) => start(a) - start(b),
            (a, b) => bytes[b] - bytes[a],
            (a, b) => collator.compare(key[a], key[b]),
        ];
        return [...key.keys()]
            .filter(lane => `${type[lane] || ''} ${key[lane]}`.toLowerCase().includes(this.wanted))
            .sort(orders[this.order.selectedIndex]);
    }

    /**
     * @param {number} lane
     * @param {number} top
     */
    drawLane(lane, top) {
        const {axis, data: {lanes, spans}} = this;
        const paths = PHASES.map(() => '');
        let signs = '';
        let lastSign = -Infinity;
        for (const row of this.spans[lane]) {
            if (!axis.shows(spans.from[row], spans.to[row])) {
                continue;
            }
            const x = axis.clampedX(spans.from[row]);
            const width = Math.max(axis.clampedX(spans.to[row]) - x, 0.8).toFixed(1);
            const height = PHASES[spans.state[row]].height;
            paths[spans.state[row]] +=
                `M${x.toFixed(1)} ${top + 13 - height / 2}h${width}v${height}h-${width}z`;
            if (spans.starts_reload[row] && axis.shows(spans.from[row]) && x - lastSign >= 4) {
                signs += reloadSign(x, top + 1);
                lastSign = x;
            }
        }
        const bars = paths.map(
            (d, phase) => shape('path', {d, fill: phaseFill(phase), 'data-phase': phase}));
        const reloads = lanes.reloads[lane];
        const y = top + 17;
        this.svg.append(shape('g', {class: 'lane'},
            shape('text', {x: axis.left - 10, y, 'text-anchor': 'end'},
                  fitted(lanes.key[lane], axis.left - 16, true)),
            // The briefest states come last, so that long ones do not hide them.
            ...[4, 1, 2, 3, 0, 5].filter(phase => paths[phase]).map(phase => bars[phase]),
            shape('path', {class: 'reloads', d: signs}),
            shape('text', {x: axis.right + 70, y, 'text-anchor': 'end', opacity: 0.7},
                  words(lanes.bytes[lane], 'bytes')),
            shape('text', {x: axis.right + 82, y}, reloads ? counted(reloads, 'reload') : '')));
    }

    legend() {
        /** @type {LegendEntry[]} */
        const entries = PHASES.map(({name, height}, phase) =>
            [shape('rect', {y: 6 - height / 2, width: 14, height, fill: phaseFill(phase)}), name]);
        entries.push([shape('path', {d: reloadSign(7, 3)}), 'reload']);
        return entries;
    }

    draw() {
        const width = this.holder.clientWidth;
        const lanes = this.matchingLanes();
        this.shown = lanes.slice(0, this.limit);
        const longest = Math.max(0, ...this.shown.map(lane => this.data.lanes.key[lane].length));
        this.axis.left = Math.min(longest * LETTER_WIDTH + 24, width / 4);
        this.axis.right = Math.max(width - 176, this.axis.left + 50);
        clearPicture(this.svg, width, LANES.height, 'The state of each resource over time' +
                     (this.wanted ? `, for “${this.wanted}”` : ''));
        this.svg.append(phaseTextures());
        this.top = drawLegend(this.svg, this.legend(), {left: 12, right: width}, 10) + 44;
        const bottom = this.top + this.shown.length * LANES.height + 4;
        this.svg.setAttribute('height', String(bottom + 24));
        this.axis.drawTicks(this.top - 26);
        this.axis.drawMarks(this.data.marks, this.top, bottom);
        this.shown.forEach((lane, place) => this.drawLane(lane, this.top + place * LANES.height));
        this.axis.drawTicks(bottom + 16);
        this.more.hidden = this.shown.length === lanes.length;
        this.status.textContent =
            (this.more.hidden ? '' : `${this.shown.length} of `) + counted(lanes.length, 'key');
    }

    /** @param {number} row Of the spans. */
    framesOf(row) {
        const {from, to} = this.data.spans;
        const [first, last] = [from[row], to[row] - 1].map(time => this.axis.frameAt(time));
        if (first === null || last === null) {
            return '';
        }
        const [start, end] = [first, last].map(frame => words(frame, 'count'));
        return ` ${this.axis.hasEveryFrame() ? 'in' : 'around'} ` +
            (first === last ? `frame ${start},` : `frames ${start} to ${end},`);
    }

    /** @param {Pointer} event */
    describe(event) {
        const y = event.clientY - this.svg.getBoundingClientRect().top;
        const lane = this.shown[Math.floor((y - this.top) / LANES.height)];
        if (lane === undefined) {
            return [];
        }
        const {lanes, spans} = this.data;
        const place = this.axis.placeAt(event);
        const isHere = (/** @type {number} */ row) =>
            this.axis.place(spans.from[row]) <= place && place <= this.axis.place(spans.to[row]);
        const state = (/** @type {number} */ row) => [
            swatch(PHASES[spans.state[row]].colour),
            `${PHASES[spans.state[row]].name}${this.framesOf(row)} ` +
            `at ${words(spans.from[row], 'time')} ` +
            `for ${words(spans.to[row] - spans.from[row], 'time')}`,
        ];
        return [
            [make('strong', {}, lanes.key[lane]), make('b', {}, lanes.type[lane] || '')],
            ...this.spans[lane].filter(isHere).slice(0, 4).map(state),
            [`${counted(lanes.loads[lane], 'load')}, ${counted(lanes.reloads[lane], 'reload')}`],
            frameNodes(lanes.site[lane]),
        ];
    }
}
