// Memory over time, stacked, with the marks and the cycles that were steps.

const TIMELINE = {top: 26, bottom: 326, left: 64};

class Timeline {
    /**
     * @param {HTMLElement} holder
     * @param {TimelineData} data
     */
    constructor(holder, data) {
        this.holder = holder;
        this.data = data;
        this.chart = data.choices[0];
        this.svg = picture('Memory over time');
        this.cursor = rule('', {opacity: 0.6});
        this.highest = 1;
        this.survivors = new Survivors(data, () => this.draw());
        this.axis = new TimeAxis(this.svg, Math.max(...this.chart.x), () => this.draw(),
                                 time => this.survivors.pick(nearest(data.marks.time, time)));
        const choices = switcher(data.choices.map(chart => chart.label), index => {
            this.chart = data.choices[index];
            this.draw();
        });
        const help = make('p', {class: 'muted'}, 'Drag to zoom. Click two marks to compare them.');
        holder.append(controls(choices, this.axis.reset, saveButtons(this.svg, 'timeline')),
                      this.svg, help, this.survivors.element);
        addTip(this.svg, event => this.describe(this.axis.timeAt(event)));
        this.svg.addEventListener('mouseleave', () => this.cursor.remove());
    }

    /** @param {number} value */
    y(value) {
        return TIMELINE.bottom - value / this.highest * (TIMELINE.bottom - TIMELINE.top);
    }

    /** The heap frame by frame is finer than the snapshots, and shows what came and went. */
    frames() {
        const none = {time: [], frame: [], bytes: []};
        return this.chart.key.startsWith('heap') ? this.data.frames : none;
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
            !(times[index + 1] < this.axis.from || times[index - 1] > this.axis.to)));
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
            stroke: '#fff', 'stroke-opacity': 0.35, 'stroke-width': 0.5,
        })));
        const frames = this.frames();
        plot.append(shape('polyline', {points: this.points(frames.time, frames.bytes), fill: 'none',
                                       stroke: 'currentColor', opacity: 0.7}));
        this.svg.append(plot);
    }

    drawSteps() {
        const {time, is_step: isStep} = this.data.marks;
        const inView =
            time.filter((at, i) => isStep[i] && at >= this.axis.from && at <= this.axis.to);
        this.svg.append(...inView.map(at => stepSign(this.axis.x(at), TIMELINE.top + 2)));
    }

    drawSelection() {
        const [left, right] =
            this.survivors.range().map(mark => this.axis.clampedX(this.data.marks.time[mark]));
        if (right - left < this.axis.right - this.axis.left) {
            const {top, bottom} = TIMELINE;
            this.svg.append(shape('rect', {
                class: 'selection', x: left, y: top, width: Math.max(right - left, 1),
                height: bottom - top, 'fill-opacity': 0.08, stroke: 'currentColor',
                'stroke-opacity': 0.6,
            }));
        }
    }

    legend() {
        /** @type {[SVGElement, string][]} */
        const entries = this.chart.layers.map(layer => [
            shape('rect', {width: 14, height: 12, rx: 2, fill: layer.colour}),
            layer.guilty ? `${layer.name}, has a leak` : layer.name,
        ]);
        if (this.frames().time.length) {
            entries.push([rule('M0 6h14', {}), 'the heap’s peak in each frame']);
        }
        if (this.data.marks.is_step.includes(1)) {
            entries.push([stepSign(7, 2), 'a step: more is kept than a cycle earlier']);
        }
        return entries;
    }

    draw() {
        const width = this.holder.clientWidth;
        this.axis.left = TIMELINE.left;
        this.axis.right = width - 24;
        clearPicture(this.svg, width, TIMELINE.bottom);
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

    /** @param {number} pointer A time. */
    describe(pointer) {
        const {x, layers, unit} = this.chart;
        const index = nearest(x, pointer);
        const line = `M${this.axis.clampedX(x[index])} ${TIMELINE.top}V${TIMELINE.bottom}`;
        this.svg.append(filled(this.cursor, {d: line}, []));
        const {marks, frames} = this.data;
        const frame = frames.frame[nearest(frames.time, x[index])];
        const when = [marks.name[marks.time.indexOf(x[index])], words(x[index], 'time'),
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
