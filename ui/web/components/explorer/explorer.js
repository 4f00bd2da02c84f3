// Turns clicks and keys into actions, and puts the server's answers in place. Each message holds
// the last view received and every action since, so a lost or repeated one does no harm.
const FILTER_MILLISECONDS = 300;
const TABS = { 1: "program", 2: "steps", 3: "document" };
const ZOOMS = { "+": "in", "=": "in", "-": "out", 0: "fit" };
const slotOf = ({ kind, run, document }) => JSON.stringify([kind, run, document]);

class Explorer {
  constructor(root, { post, signal }) {
    Object.assign(this, { root, html: {}, programs: [] });
    const withView = (message) => {
      this.unsent = null;
      post({ ...message, view: this.view });
    };
    this.outbox = new Outbox("explorer", { post: withView, signal, onTick: () => this.paintStatus() });
    root.onclick = (event) => this.onClick(event);
    root.onchange = ({ target }) => this.onEdit(target);
    root.addEventListener("focusout", ({ target }) => this.onLeave(target), { signal });
    root.oninput = ({ target }) => this.onInput(target);
    document.addEventListener("keydown", (event) => root.isConnected && this.onKey(event), { signal });
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  get pending() {
    return this.outbox.actions;
  }

  // Only what a person wrote is worth sending after a refresh. The URL holds the view.
  act(action, options) {
    const isWriting = ["note", "bookmark"].includes(action.kind);
    const added = this.outbox.add({ ...action, slot: isWriting && slotOf(action), passing: !isWriting }, options);
    this.paintStatus();
    return added;
  }

  // A note names every text that it may replace, so that the server keeps another browser's.
  write(field) {
    const waiting = this.waitingFrom(field);
    const sent = waiting && waiting !== this.unsent ? [waiting.value] : [];
    const replacing = [...(waiting?.replacing ?? [field.known ?? field.defaultValue]), ...sent];
    field.known = field.value;
    this.unsent = this.act({ ...JSON.parse(field.dataset.write), value: field.value, replacing }, { typing: true });
  }

  waitingFrom(field) {
    return this.pending.find(({ slot }) => slot === slotOf(JSON.parse(field.dataset.write)));
  }

  // A note that is not being typed shows what is on its way or, after that, what is stored.
  showNote() {
    const field = this.find(".note:not(:focus)");
    const text = field && (this.waitingFrom(field)?.value ?? field.defaultValue);
    if (field && text.trim() !== field.value.trim()) field.known = field.value = text;
  }

  onLeave(field) {
    if (field.dataset.write && !this.isReplacing) this.showNote();
  }

  // As the browser's Forward does. Streamlit's own switch of page would first put the next page's
  // query on this one's address, and Back would then lose the view.
  goTo(address) {
    if (new URL(address, location).pathname === location.pathname) return;
    history.pushState({}, "", address);
    dispatchEvent(new PopStateEvent("popstate"));
  }

  set(value) {
    this.act({ kind: "set", value });
  }

  receive(data) {
    const { view, regions, files, addresses } = data;
    const answered = this.outbox.settle(data);
    // A view that answers no action may already follow from some that will be sent again.
    if (answered.length || !this.pending.some(({ passing }) => passing)) this.view = view;
    for (const { id } of answered) if (id in files) this.save(files[id]);
    for (const { id } of answered) if (id in addresses) this.goTo(addresses[id]);
    if (answered.length) this.hasSaved = answered.some(({ passing, problem }) => !passing && !problem);
    for (const [name, html] of Object.entries(regions)) {
      if (html !== this.html[name]) this.replace(name, html);
    }
    this.showNote();
    if (!this.pending.length) {
      this.showTabAndWord(view.tab ?? "program", view.word ?? "");
      const search = this.find("[name=q]");
      if (!search.matches(":focus")) search.value = view.q ?? "";
    }
    this.outbox.resume();
    this.paintStatus();
  }

  paintStatus() {
    this.root.ariaBusy = this.pending.some(({ passing }) => passing);
    this.outbox.showStatus(this.find(".status"), this.hasSaved ? "Saved" : "");
  }

  // In a comparison, a word of the second run is written with a tilde before it.
  showTabAndWord(tab, word) {
    const [first, second] = word.split("~");
    this.programs.forEach((program, at) => program.show(tab, (at ? second : first) ?? ""));
  }

  replace(name, html) {
    const region = this.find(`[data-region=${name}]`);
    const focused = region.querySelector(":focus");
    const rangeWasOpen = region.querySelector(".range[open]");
    const rows = region.querySelector(".rows");
    const scrolled = rows?.scrollTop;
    this.html[name] = html;
    // Taking a focused field out of the page fires its change event.
    this.isReplacing = true;
    region.innerHTML = html;
    this.isReplacing = false;
    if (rangeWasOpen) this.find(".range").open = true;
    if (focused?.name) this.refocus(focused, region.querySelector(`[name=${focused.name}]`));
    if (name === "list") {
      this.find(".rows").scrollTop = scrolled ?? 0;
      this.find(".row[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
    }
    if (name === "body") {
      this.programs = [...region.querySelectorAll(".program")].map(
        (element, at) => new ProgramView(element, (change) => this.onProgramChange(change, at)),
      );
      this.showTabAndWord(this.view.tab ?? "program", this.view.word ?? "");
    }
  }

  // Whatever was typed while the server was answering stays.
  refocus(old, fresh) {
    if (!fresh || fresh.dataset.write !== old.dataset.write) return;
    fresh.focus();
    if (old.tagName !== "INPUT") return;
    fresh.value = "";
    fresh.value = old.value;
    fresh.known = old.known ?? old.defaultValue;
    if (old.type !== "number") fresh.setSelectionRange(old.selectionStart, old.selectionEnd);
    fresh.onblur = () => fresh.value !== fresh.defaultValue && this.onEdit(fresh);
  }

  save({ name, content }) {
    const bytes = Uint8Array.from(atob(content), (sign) => sign.charCodeAt(0));
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  onProgramChange({ tab, word }, at) {
    this.set(tab ? { tab } : { word: word && at ? `~${word}` : word });
  }

  onClick({ target, detail }) {
    const { set, do: action } = target.closest("[data-set], [data-do]")?.dataset ?? {};
    if (set) this.set(JSON.parse(set));
    if (action && !(detail > 1)) this.act(JSON.parse(action));
    for (const menu of this.root.querySelectorAll(".menu[open]")) {
      if (action || !menu.contains(target)) menu.open = false;
    }
  }

  onInput(field) {
    if (field.dataset.write) this.write(field);
    if (field.name !== "q") return;
    clearTimeout(this.typing);
    this.typing = setTimeout(() => this.onEdit(this.find("[name=q]")), FILTER_MILLISECONDS);
  }

  onEdit(field) {
    if (this.isReplacing || !field.isConnected || field.dataset.write) return;
    // The text filter has usually been sent already, while it was typed.
    if (field.name === "q" && field.value === (this.view.q ?? "") && !this.pending.length) return;
    this.set({ [field.name]: field.value });
    // The arrow keys should move through the documents again, unless they were choosing here.
    if (field.tagName === "SELECT" && field.matches(":hover")) field.blur();
  }

  onKey(event) {
    const [target] = event.composedPath();
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("input, select, textarea")) {
      if (target.matches("input") && (key === "Enter" || key === "Escape")) target.blur();
      return;
    }
    if (!this.commandFor(key) && !this.outbox.held.length) return;
    event.preventDefault();
    // B and N are meant for the document that is on its way, and the keys after N for its note.
    const isInTheWay = ({ passing, kind }) => (key === "b" && kind !== "note") || (key === "n" && passing);
    this.outbox.inTurn(() => this.press(key, event.key), () => !this.pending.some(isInTheWay));
  }

  press(key, typed) {
    const note = this.find(".note:focus");
    if (!note) return this.commandFor(key)?.();
    if (key === "Enter" || key === "Escape") return note.blur();
    if (key === "Backspace") note.value = note.value.slice(0, -1);
    else if ([...typed].length === 1) note.value += typed;
    this.onInput(note);
  }

  commandFor(key) {
    const program = this.programs.find((view) => view.pinned) ?? this.programs[0];
    const move = (value) => () => this.act({ kind: "move", value });
    if (key in TABS) return () => program?.choose({ tab: TABS[key] });
    if (key in ZOOMS) return () => this.programs.forEach((view) => view.viewport?.zoom(ZOOMS[key]));
    return {
      ArrowDown: move(1),
      j: move(1),
      ArrowUp: move(-1),
      k: move(-1),
      ArrowRight: () => program?.follow(1),
      ArrowLeft: () => program?.follow(-1),
      Escape: () => {
        this.onClick({ target: this.root });
        program?.choose({ word: "" });
      },
      t: () => (this.find(".trees [aria-pressed=true] + *") ?? this.find(".trees button"))?.click(),
      b: () => this.find(".bookmark")?.click(),
      n: () => {
        const note = this.find(".note");
        note?.focus();
        note?.setSelectionRange(note.value.length, note.value.length);
      },
      o: () => this.set({ overview: !this.view.overview }),
      "/": () => this.find("[name=q]").focus(),
      "?": () => this.find(".keys summary").click(),
    }[key];
  }
}

export default connected(Explorer);
