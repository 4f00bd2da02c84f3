// Pans and zooms a drawing. Scrolling does the panning, so scroll bars and touch work as usual.
const READABLE_SCALE = 0.85;
const ZOOM_STEP = 1.2;

class Viewport {
  constructor(frame) {
    this.frame = frame;
    this.svg = frame.querySelector("svg");
    this.size = this.svg.viewBox.baseVal;
    this.chosenScale = null;
    frame.style.setProperty("--height", `${this.size.height}px`);
    frame.onwheel = (event) => this.onWheel(event);
    frame.onpointerdown = (event) => this.onPress(event);
    new ResizeObserver(() => this.resize()).observe(frame.parentElement);
    this.resize();
  }

  // Unasked, a drawing shrinks only while its text stays readable; past that it scrolls.
  get scale() {
    return this.chosenScale ?? Math.min(Math.max(this.fittingScale, READABLE_SCALE), 1.05);
  }

  get fittingScale() {
    const { offsetWidth, offsetHeight } = this.frame;
    return Math.min((offsetWidth - 16) / this.size.width, (offsetHeight - 4) / this.size.height);
  }

  resize() {
    this.svg.style.width = `${this.size.width * this.scale}px`;
    this.svg.style.height = `${this.size.height * this.scale}px`;
  }

  zoom(how) {
    const scales = { in: this.scale * ZOOM_STEP, out: this.scale / ZOOM_STEP, fit: this.fittingScale };
    const box = this.frame.getBoundingClientRect();
    this.zoomAround(scales[how], box.x + box.width / 2, box.y + box.height / 2);
  }

  zoomAround(scale, x, y) {
    const before = this.svg.getBoundingClientRect();
    this.chosenScale = Math.min(Math.max(scale, 0.05), 4);
    this.resize();
    const after = this.svg.getBoundingClientRect();
    const growth = after.width / before.width;
    this.frame.scrollBy(after.x + (x - before.x) * growth - x, after.y + (y - before.y) * growth - y);
  }

  onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoomAround(this.scale * Math.exp(-event.deltaY / 400), event.clientX, event.clientY);
  }

  onPress(press) {
    if (press.pointerType !== "mouse" || press.button || !this.svg.contains(press.target)) return;
    const { scrollLeft, scrollTop } = this.frame;
    this.frame.onpointermove = (move) => {
      const [across, down] = [move.clientX - press.clientX, move.clientY - press.clientY];
      if (!move.buttons) this.frame.onpointermove = null;
      else if (Math.hypot(across, down) > 4) {
        this.frame.setPointerCapture(move.pointerId);
        this.frame.scrollTo(scrollLeft - across, scrollTop - down);
      }
    };
  }
}
