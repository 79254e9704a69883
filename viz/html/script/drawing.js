// What the views share for drawing in SVG: axes, zooming in time, and saving a picture.

const LETTER_WIDTH = 6.7;
const RED = '#e5484d';

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function shape(tag, attributes = {}, ...children) {
    const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
    return filled(element, attributes, children);
}

/** @param {string} label */
function picture(label) {
    return shape('svg', {role: 'img', 'aria-label': label, tabindex: 0, fill: 'currentColor',
                         'font-size': 12, 'font-family': 'system-ui, sans-serif'});
}

/**
 * @param {SVGSVGElement} svg
 * @param {number} width
 * @param {number} height
 */
function clearPicture(svg, width, height) {
    svg.replaceChildren();
    filled(svg, {width, height}, []);
}

/**
 * @param {string} path
 * @param {Attributes} attributes
 */
function rule(path, attributes) {
    return shape('path', {d: path, fill: 'none', stroke: 'currentColor', ...attributes});
}

/**
 * @param {string} text
 * @param {number} width In pixels.
 * @param {boolean} keepsEnd
 */
function fitted(text, width, keepsEnd = false) {
    const room = Math.floor(width / LETTER_WIDTH);
    if (text.length <= room) {
        return text;
    }
    return room < 3 ? '' : keepsEnd ? `…${text.slice(1 - room)}` : `${text.slice(0, room - 1)}…`;
}

/**
 * A round step, no less than `least`.
 * @param {number} least
 * @param {Unit} unit
 */
function tickStep(least, unit) {
    least = Math.max(least, 1);
    if (unit === 'bytes') {
        return 2 ** Math.ceil(Math.log2(least));
    }
    const base = unit !== 'time' || least <= 30e9 ? 1 : least > 1800e9 ? 3600e9 : 60e9;
    const power = base * 10 ** Math.floor(Math.log10(Math.max(least / base, 1)));
    return power * ([1, 2, 5].find(factor => factor * power >= least) || 10);
}

/** The part of a run that a picture shows. Dragging, or + and -, zooms; the arrows move. */
class TimeAxis {
    /**
     * @param {SVGSVGElement} svg
     * @param {number} end
     * @param {() => void} redraw
     * @param {(time: number) => void} click
     */
    constructor(svg, end, redraw, click = () => {}) {
        this.svg = svg;
        this.end = Math.max(end, 1);
        this.from = 0;
        this.to = this.end;
        this.left = 0;
        this.right = 1;
        this.redraw = redraw;
        this.reset = button('Reset zoom', () => this.show(0, this.end));
        this.reset.disabled = true;
        svg.addEventListener('mousedown', event => this.drag(event, click));
        svg.addEventListener('keydown', event => this.press(event));
    }

    /** @param {number} time */
    x(time) {
        return this.left + (time - this.from) / (this.to - this.from) * (this.right - this.left);
    }

    /** @param {number} time */
    clampedX(time) {
        return Math.min(Math.max(this.x(time), this.left), this.right);
    }

    /** @param {MouseEvent} event */
    timeAt(event) {
        const x = event.clientX - this.svg.getBoundingClientRect().left;
        const share = Math.min(Math.max((x - this.left) / (this.right - this.left), 0), 1);
        return this.from + share * (this.to - this.from);
    }

    /**
     * @param {number} from
     * @param {number} to
     */
    show(from, to) {
        const length = Math.min(Math.max(to - from, 1000), this.end);
        this.from = Math.min(Math.max(from, 0), this.end - length);
        this.to = this.from + length;
        this.reset.disabled = length === this.end;
        this.redraw();
    }

    /**
     * @param {MouseEvent} start
     * @param {(time: number) => void} click
     */
    drag(start, click) {
        if (start.button !== 0) {
            return;
        }
        const range = (/** @type {MouseEvent} */ event) =>
            [this.timeAt(start), this.timeAt(event)].sort((a, b) => a - b);
        const band = shape('rect', {height: '100%', opacity: 0.15});
        const move = (/** @type {MouseEvent} */ event) => {
            const [left, right] = range(event).map(time => this.x(time));
            this.svg.append(filled(band, {x: left, width: right - left}, []));
        };
        addEventListener('mousemove', move);
        addEventListener('mouseup', event => {
            removeEventListener('mousemove', move);
            band.remove();
            const [from, to] = range(event);
            if (this.x(to) - this.x(from) > 5) {
                this.show(from, to);
            } else {
                click(from);
            }
        }, {once: true});
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        /** @type {Record<string, number[]>} How far each end moves, in quarters of the view. */
        const moves = {'+': [1, -1], '=': [1, -1], '-': [-2, 2], ArrowLeft: [-1, -1],
                       ArrowRight: [1, 1], Escape: [-this.end, this.end]};
        const move = moves[event.key];
        if (move && !event.ctrlKey && !event.altKey && !event.metaKey) {
            const quarter = (this.to - this.from) / 4;
            this.show(this.from + move[0] * quarter, this.to + move[1] * quarter);
            event.preventDefault();
        }
    }

    /** @param {number} y Of the labels. */
    drawTicks(y) {
        const step = tickStep((this.to - this.from) * 110 / (this.right - this.left), 'time');
        /** @type {[number, string][]} */
        const units = [[3600e9, 'h'], [60e9, 'min'], [1e9, 's'], [1e6, 'ms'], [1e3, 'µs']];
        const [size, name] = units.find(([each]) =>
            each <= 1e9 ? each <= this.to : step % each === 0) || [1, 'ns'];
        for (let time = Math.ceil(this.from / step) * step; time <= this.to; time += step) {
            const label = time ? `${Number((time / size).toPrecision(12))} ${name}` : '0';
            this.svg.append(
                shape('text', {x: this.x(time), y, 'text-anchor': 'middle', opacity: 0.7}, label));
        }
    }

    /**
     * Lines and names that would run into the one before are left out.
     * @param {{time: number[], name: string[]}} marks
     * @param {number} top
     * @param {number} bottom
     */
    drawMarks(marks, top, bottom) {
        let lastLine = -Infinity;
        let namesEnd = -Infinity;
        marks.time.forEach((time, index) => {
            const x = this.x(time);
            if (time <= this.from || time > this.to || x - lastLine < 8) {
                return;
            }
            lastLine = x;
            this.svg.append(
                rule(`M${x} ${top}V${bottom}`, {'stroke-dasharray': '2 3', opacity: 0.3}));
            const name = fitted(marks.name[index], 140);
            const width = name.length * LETTER_WIDTH;
            const start = Math.min(x - width / 2, this.right - width);
            if (start > namesEnd) {
                namesEnd = start + width + 10;
                this.svg.append(shape('text', {x: start + width / 2, y: top - 6, opacity: 0.7,
                                               'text-anchor': 'middle'}, name));
            }
        });
    }
}

/**
 * Draws entries in rows from `top` down, and gives where they end.
 * @param {SVGSVGElement} svg
 * @param {[sample: SVGElement, name: string][]} entries Each sample fills 14 by 12 pixels.
 * @param {{left: number, right: number}} edges
 * @param {number} top
 */
function drawLegend(svg, entries, edges, top) {
    let x = edges.left;
    for (const [sample, name] of entries) {
        const label = shape('text', {x: 19, y: 10}, fitted(name, 420));
        const entry = shape('g', {class: 'legend'}, sample, label);
        svg.append(entry);
        const width = label.getComputedTextLength() + 38;
        if (x > edges.left && x + width > edges.right) {
            x = edges.left;
            top += 20;
        }
        entry.setAttribute('transform', `translate(${x} ${top})`);
        x += width;
    }
    return top + 20;
}

/**
 * @param {string} address
 * @param {string} name
 */
function download(address, name) {
    make('a', {href: address, download: name}).click();
}

/**
 * A copy that stands alone, dark on white.
 * @param {SVGSVGElement} svg
 */
function pictureAddress(svg) {
    const copy = filled(/** @type {Element} */ (svg.cloneNode(true)), {color: '#1c2128'}, []);
    copy.prepend(shape('rect', {width: '100%', height: '100%', fill: '#fff'}));
    const text = new XMLSerializer().serializeToString(copy);
    return `data:image/svg+xml,${encodeURIComponent(text)}`;
}

/**
 * @param {SVGSVGElement} svg
 * @param {string} name
 */
function saveButtons(svg, name) {
    const savePng = () => {
        const image = new Image();
        image.addEventListener('load', () => {
            const canvas = make('canvas', {width: image.width * 2, height: image.height * 2});
            const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
            pen.drawImage(image, 0, 0, canvas.width, canvas.height);
            download(canvas.toDataURL(), `${name}.png`);
        });
        image.src = pictureAddress(svg);
    };
    return make('span', {class: 'save'},
                button('Save SVG', () => download(pictureAddress(svg), `${name}.svg`)),
                button('Save PNG', savePng));
}
