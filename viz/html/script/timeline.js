// Memory over time, stacked, with the marks and the cycles that were steps.

const TIMELINE = {top: 26, bottom: 326, left: 72};

/**
 * How much of a chart is leaks; bytes count for more.
 * @param {Chart} chart
 */
function guiltyShare({layers, unit}) {
    const height = (/** @type {Layer[]} */ some) =>
        some.flatMap(layer => layer.y).reduce((sum, value) => sum + value, 0);
    const share = height(layers.filter(layer => layer.guilty)) / (height(layers) || 1);
    return unit === 'bytes' ? share : share / 100;
}

/**
 * The chart with only its points at `times`, each held until the next, so that steps look like it.
 * @param {Chart} chart
 * @param {number[]} times
 * @returns {Chart}
 */
function heldBetween(chart, times) {
    const kept = [...chart.x.keys()].filter(index => times.includes(chart.x[index]));
    const twice = kept.flatMap(index => [index, index]);
    const values = (/** @type {Layer} */ layer) => twice.slice(0, -1).map(index => layer.y[index]);
    return {...chart, x: twice.slice(1).map(index => chart.x[index]),
            layers: chart.layers.map(layer => ({...layer, y: values(layer)}))};
}

class Timeline {
    /**
     * @param {HTMLElement} holder
     * @param {TimelineData} data
     */
    constructor(holder, data) {
        this.holder = holder;
        this.data = data;
        const shares = data.choices.map(guiltyShare);
        const first = shares.indexOf(Math.max(...shares));
        this.chosen = data.choices[first];
        this.chart = this.chosen;
        /** @type {Set<string>} The names of layers that were clicked away. */
        this.hidden = new Set();
        this.marksOnly = make('input', {type: 'checkbox'});
        this.marksOnly.checked = data.marks.is_step.includes(1);
        this.marksOnly.addEventListener('change', () => this.draw());
        this.svg = picture();
        this.cursor = rule('', {opacity: 0.6});
        this.highest = 1;
        this.survivors = new Survivors(data, () => this.draw());
        const run = {start: this.chart.x[0], end: Math.max(...this.chart.x), frames: data.frames};
        /** @type {RunAxis} */
        this.axis = new RunAxis(this.svg, run, () => this.draw(), place => {
            const mark = this.markNear(place);
            if (mark !== undefined) {
                this.survivors.pick(mark);
            }
        });
        const choices = switcher(data.choices.map(chart => chart.label), index => {
            this.chosen = data.choices[index];
            this.hidden.clear();
            this.draw();
        }, first);
        const option = data.marks.time.length > 2
            ? make('label', {}, this.marksOnly, ' Only at marks') : '';
        this.help = make('p', {class: 'muted help'});
        holder.append(controls(choices),
                      controls(...this.axis.controls, option, saveButtons(this.svg, 'timeline')),
                      this.svg, this.help, this.survivors.element);
        addTip(this.svg, event => this.describe(this.axis.placeAt(event)));
        this.svg.addEventListener('mouseleave', () => this.cursor.remove());
        addEventListener('keydown', event => {
            if (event.key === 'Escape' && this.survivors.pending !== null) {
                this.survivors.pick(this.survivors.pending);
            }
        });
    }

    /**
     * The nearest of the marks that can be seen: by a line, or failing that by the sign of a step.
     * @param {number} place
     * @returns {number | undefined}
     */
    markNear(place) {
        const {time, is_step: isStep} = this.data.marks;
        const lines = this.axis.spacedMarks(this.data.marks);
        const isApart = (/** @type {number} */ mark) => lines.every(
            line => Math.abs(this.axis.x(time[line]) - this.axis.x(time[mark])) > MARK_SPACING / 3);
        const seen = [...lines, ...[...time.keys()].filter(
            mark => isStep[mark] && this.axis.shows(time[mark]) && isApart(mark))];
        return seen[this.axis.nearest(seen.map(mark => time[mark]), place)];
    }

    /** @param {number} value */
    y(value) {
        return TIMELINE.bottom - value / this.highest * (TIMELINE.bottom - TIMELINE.top);
    }

    /** The heap frame by frame is finer than the snapshots, and shows what came and went. */
    frames() {
        const none = {time: [], frame: [], bytes: []};
        return this.chart.key.startsWith('heap') && !this.marksOnly.checked && !this.hidden.size
            ? this.data.frames : none;
    }

    /**
     * @param {number[]} times
     * @param {number[]} values
     */
    points(times, values) {
        return times.map((time, index) =>
            `${this.axis.x(time).toFixed(1)},${this.y(values[index]).toFixed(1)}`).join(' ');
    }

    /**
     * The highest value in view, counting the neighbours outside that lines lead to.
     * @param {number[]} times
     * @param {number[]} values
     */
    highestInView(times, values) {
        return Math.max(1, ...values.filter((_, index) =>
            this.axis.shows(times[index - 1] || 0, times[index + 1] || times[index])));
    }

    /** @param {number[]} totals */
    drawValueAxis(totals) {
        const frames = this.frames();
        const most = Math.max(this.highestInView(this.chart.x, totals),
                              this.highestInView(frames.time, frames.bytes));
        const step = tickStep(most / 7, this.chart.unit);
        this.highest = Math.ceil(most * 1.04 / step) * step;
        for (let value = 0; value <= this.highest; value += step) {
            const y = this.y(value);
            this.svg.append(
                rule(`M${this.axis.left} ${y}H${this.axis.right}`, {opacity: value ? 0.1 : 0.5}),
                shape('text', {x: this.axis.left - 8, y: y + 4, 'text-anchor': 'end', opacity: 0.7},
                      value ? words(value, this.chart.unit) : '0'));
        }
    }

    /** @param {number[][]} tops Of each layer. */
    drawLayers(tops) {
        const {left, right} = this.axis;
        const times = this.chart.x;
        const box = {x: left, width: right - left, height: TIMELINE.bottom};
        const plot = shape('svg', {...box, viewBox: `${left} 0 ${box.width} ${box.height}`});
        const foot = this.points([times[times.length - 1], times[0]], [0, 0]);
        this.chart.layers.forEach((layer, index) => plot.prepend(shape('polygon', {
            class: 'layer', fill: layer.colour,
            points: `${this.points(times, tops[index])} ${foot}`,
        })));
        const frames = this.frames();
        if (frames.time.length) {
            const ends = this.points([frames.time[frames.time.length - 1], frames.time[0]], [0, 0]);
            plot.prepend(shape('polygon', {
                points: `${this.points(frames.time, frames.bytes)} ${ends}`, opacity: 0.13,
            }));
        }
        this.svg.append(plot);
    }

    drawSteps() {
        const {time, is_step: isStep} = this.data.marks;
        const inView = time.filter((at, index) => isStep[index] && this.axis.shows(at));
        this.svg.append(...inView.map(at => stepSign(this.axis.x(at), TIMELINE.top + 2)));
    }

    drawSelection() {
        const {top, bottom} = TIMELINE;
        const {time} = this.data.marks;
        const {pending} = this.survivors;
        const marks = this.survivors.range();
        const [left, right] = marks.map(mark => this.axis.clampedX(time[mark]));
        if (pending !== null) {
            this.svg.append(rule(`M${this.axis.clampedX(time[pending])} ${top}V${bottom}`,
                                 {class: 'pending', 'stroke-width': 2}));
        } else if (marks[1] - marks[0] < time.length - 1) {
            this.svg.append(shape('rect', {
                class: 'selection', x: left, y: top, width: Math.max(right - left, 1),
                height: bottom - top, 'fill-opacity': 0.08, stroke: 'currentColor',
                'stroke-opacity': 0.6,
            }));
        }
        this.help.textContent = pending === null
            ? 'Drag to zoom. Click two marks to compare them, or a name to hide its layer.'
            : `From ${markName(this.data.marks, pending)}: click a second mark, or press Esc.`;
    }

    legend() {
        /** @type {LegendEntry[]} */
        const entries = this.chosen.layers.map(({name, colour}) => [
            shape('rect', {width: 14, height: 12, rx: 2, stroke: colour,
                           fill: this.hidden.has(name) ? 'none' : colour}),
            name,
            () => {
                if (!this.hidden.delete(name)) {
                    this.hidden.add(name);
                }
                this.draw();
            },
        ]);
        if (this.frames().time.length) {
            entries.push([shape('rect', {width: 14, height: 12, rx: 2, opacity: 0.13}),
                          'the heap’s peak in each frame']);
        }
        if (this.data.marks.is_step.includes(1)) {
            entries.push([stepSign(7, 2), 'a step: more is kept than a cycle earlier']);
        }
        return entries;
    }

    draw() {
        const width = this.holder.clientWidth;
        const layers = this.chosen.layers.filter(layer => !this.hidden.has(layer.name));
        this.chart = {...this.chosen, layers};
        if (this.marksOnly.checked) {
            this.chart = heldBetween(this.chart, this.data.marks.time);
        }
        this.axis.left = TIMELINE.left;
        this.axis.right = width - 24;
        clearPicture(this.svg, width, TIMELINE.bottom,
                     this.chart.label + (this.marksOnly.checked ? ', only at marks' : ''));
        let totals = this.chart.x.map(() => 0);
        const tops = this.chart.layers.map(layer => {
            totals = totals.map((total, index) => total + layer.y[index]);
            return totals;
        });
        this.drawValueAxis(totals);
        this.drawLayers(tops);
        this.axis.drawMarks(this.data.marks, TIMELINE.top, TIMELINE.bottom);
        this.drawSteps();
        this.drawSelection();
        this.axis.drawTicks(TIMELINE.bottom + 18);
        const height = drawLegend(this.svg, this.legend(), this.axis, TIMELINE.bottom + 34);
        this.svg.setAttribute('height', String(height));
    }

    /** @param {number} pointer A place on the axis. */
    describe(pointer) {
        const {x, layers, unit} = this.chart;
        const {marks, frames} = this.data;
        const near = this.markNear(pointer);
        const isOnMark = near !== undefined && x.includes(marks.time[near]) &&
            Math.abs(this.axis.x(marks.time[near]) - this.axis.placeX(pointer)) < MARK_SPACING / 2;
        const index = isOnMark ? x.lastIndexOf(marks.time[near]) : this.axis.nearest(x, pointer);
        const line = `M${this.axis.clampedX(x[index])} ${TIMELINE.top}V${TIMELINE.bottom}`;
        this.svg.append(filled(this.cursor, {d: line}, []));
        const frame = frames.frame[nearest(frames.time, x[index])];
        const mark = marks.time.indexOf(x[index]);
        const when = [mark < 0 ? '' : markName(marks, mark), words(x[index], 'time'),
                      frame === undefined ? '' : `near frame ${words(frame, 'count')}`];
        const figure = (/** @type {number} */ value) => make('b', {}, words(value, unit));
        return [
            [make('strong', {}, when.filter(Boolean).join(', ')),
             figure(layers.reduce((sum, layer) => sum + layer.y[index], 0))],
            ...layers.filter(layer => layer.y[index]).reverse().map(
                layer => [swatch(layer.colour), fitted(layer.name, 420), figure(layer.y[index])]),
        ];
    }
}

/**
 * @param {number} x
 * @param {number} top
 */
function stepSign(x, top) {
    return shape('path', {class: 'step', d: `M${x} ${top}l5 8h-10z`, fill: RED});
}
