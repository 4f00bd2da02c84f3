// The page around a builder, a form, an example or an ending. It owns the outbox, so an action that
// was meant for an earlier screen is still answered, and it decides whom a key belongs to.
const REPEAT_MILLISECONDS = 500;
const PAUSE_IN_TYPING_MILLISECONDS = 1000;
const KEPT_FOR_A_NEW_LINK = "What you do here is not being saved. If you get a new link, open it in this tab, and it will be.";
const VIEWS = { builder: Builder, form: StudyForm, example: Example, ending: Ending };

class TaskPage {
  constructor(root, line) {
    Object.assign(this, { root, line, lastKey: {} });
    // In the capturing phase, so that a stray key reaches neither a field nor Streamlit's shortcuts.
    document.addEventListener("keydown", (event) => this.onKey(event), { signal: line.signal, capture: true });
    root.addEventListener("click", (event) => this.onClick(event), { signal: line.signal, capture: true });
    // A clicked button must not take the focus, or Enter and Space would press it again.
    root.onmousedown = (event) => void (event.target.closest("button") && event.preventDefault());
    this.find(".alert button").onclick = () => this.alert("");
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  template(name) {
    return this.root.getRootNode().getElementById(name).content.cloneNode(true);
  }

  receive(data) {
    const isNewPerson = this.data?.outbox !== data.outbox;
    const isNewScreen = isNewPerson || this.screen.key !== data.screen.key || this.screen.view !== data.screen.view;
    Object.assign(this, { data, screen: data.screen });
    if (isNewPerson) this.open();
    const answered = this.outbox.settle(data);
    if (isNewScreen) this.begin();
    this.showRefusal(data.refusal ?? "");
    for (const action of answered) this.onAnswer(action);
    this.paint();
    if (isNewPerson) this.aside.restore();
    this.outbox.resume();
  }

  open() {
    this.closing?.abort();
    this.closing = new AbortController();
    const signal = AbortSignal.any([this.line.signal, this.closing.signal]);
    this.outbox = new Outbox(this.data.outbox, { post: this.line.post, signal, onTick: () => this.tick() });
    this.aside = new Aside(this.find(".aside"), this);
  }

  begin() {
    const { screen } = this;
    const area = element("div", { className: `view ${screen.view}` });
    this.outbox.held = [];
    this.root.dataset.view = screen.view;
    this.find("h1").textContent = screen.title;
    this.find(".view").replaceWith(area);
    this.find(".tools").replaceChildren(...this.data.asides.map((aside) => {
      const action = aside.kind && { kind: aside.kind, screen: screen.key };
      return this.tool(aside.label, () => this.aside.open({ ...aside, action, id: `${screen.key} ${aside.label}` }));
    }));
    this.alert("");
    this.root.getRootNode().host.closest("[data-testid=stMain]")?.scrollTo(0, 0);
    this.root.style.setProperty("--reserved", `${this.data.reserved}px`);
    this.view = new VIEWS[screen.view](area, this);
    this.find("h1").focus({ preventScroll: true });
    this.view.start?.();
  }

  tool(label, onclick) {
    return element("button", { onclick }, label);
  }

  // Buttons for the other ways off a screen, such as Back.
  commandButtons() {
    return this.screen.commands.map(({ kind, label, target }) =>
      element("button", { onclick: (event) => this.command(kind, target, event.timeStamp) }, label));
  }

  // The next screen has the same button for another target, and not every browser counts taps.
  command(kind, target, time) {
    const isRepeat = target && time - this.commandedAt < REPEAT_MILLISECONDS;
    this.commandedAt = time;
    if (!isRepeat) this.leave({ kind, target });
  }

  get waiting() {
    return this.outbox.actions.filter(({ screen }) => screen === this.screen.key);
  }

  get isLeaving() {
    return this.waiting.some(({ leaves }) => leaves);
  }

  send(fields, options) {
    const action = this.outbox.add({ screen: this.screen.key, ...fields }, options);
    this.paint();
    return action;
  }

  // After an action that ends the screen, nothing more can be done on it.
  leave(fields) {
    if (!this.isLeaving) this.send({ ...fields, leaves: true });
  }

  onAnswer(action) {
    if (this.aside.onAnswer(action)) return;
    if (action.screen === this.screen.key && this.view.onAnswer) this.view.onAnswer(action);
    else if (action.problem) this.alert(action.problem);
  }

  // The server no longer takes this link. The outbox keeps what it has, under the person's name.
  showRefusal(reason) {
    if (reason || this.refusal) this.alert(reason && `${reason} ${KEPT_FOR_A_NEW_LINK}`);
    this.refusal = reason;
  }

  alert(text) {
    this.find(".alert").hidden = !text;
    this.find(".alert p").textContent = text;
  }

  paint() {
    this.view.paint?.();
    this.paintStatus();
  }

  paintStatus() {
    this.outbox.showStatus(this.find(".status"), this.screen.keeps_work ? "Saved" : "");
    this.aside.paint();
  }

  tick() {
    this.view.tick?.();
    this.paintStatus();
  }

  // What keys and clicks act on now: an open dialog, or else the screen.
  get context() {
    return this.find("dialog[open]") ?? this.view;
  }

  onClick(event) {
    const isStray = event.detail > 1 && (this.clickedIn !== this.context || event.target.closest(".tools, .form button"));
    if (event.detail === 1) Object.assign(this, { clickedIn: this.context, lastKey: {} });
    if (!isStray) return;
    event.preventDefault();
    event.stopPropagation();
  }

  onKey(event) {
    const [focused] = event.composedPath();
    const isTyping = focused.matches("input, textarea, select, [contenteditable]");
    const isModifier = ["Control", "Meta", "Shift", "Alt"].includes(event.key);
    if (!this.root.offsetParent || isModifier || (isTyping && !this.root.contains(focused))) return;
    if (this.isStray(event)) {
      this.lastKey.time = event.timeStamp;
      event.preventDefault();
      return event.stopPropagation();
    }
    const isText = isTyping && !["Enter", "Escape", "Tab"].includes(event.key);
    this.lastKey = { key: event.key, isText, time: event.timeStamp, context: this.context };
    if (event.altKey || event.isComposing) return;
    const press = { focused, isTyping, control: event.ctrlKey || event.metaKey };
    if (this.aside.isOpen) this.aside.onKey(event, press);
    else if (this.context === this.view) this.view.onKey?.(event, press);
  }

  // A key was meant for what has just gone if it repeats Enter, or goes on with a text.
  isStray({ key, repeat, timeStamp }) {
    const { lastKey } = this;
    if (lastKey.context === this.context) return false;
    const since = timeStamp - lastKey.time;
    if (lastKey.isText) return since < PAUSE_IN_TYPING_MILLISECONDS;
    return key === lastKey.key && (repeat || (key === "Enter" && since < REPEAT_MILLISECONDS));
  }
}

export default connected(TaskPage);
