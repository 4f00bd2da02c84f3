// Carries an outbox's messages, over Streamlit's connection or, for a participant's link, to the route.
// No other script knows how they travel: a page is given `post`, and its `receive` is called with each
// state that the server sends.
const GONE_CHECK_MILLISECONDS = 250;
const REPLY_MILLISECONDS = 10000;
const MESSAGE_CHARACTERS = 100000;
const NO_RECEIPT = { acknowledged: [], problems: {}, failure: "" };

// Streamlit calls the result again for each new state, without cleaning up, so the page is made once.
// A page that an earlier release made has no `route`, and goes on as it did.
function connected(Page) {
  return ({ data, parentElement, setTriggerValue }) => {
    const root = parentElement.querySelector(".root");
    root.trigger = setTriggerValue;
    if (!root.page) {
      const signal = lifetimeOf(root);
      root.route = data.link && new Route((state) => signal.aborted || root.page.receive(state));
      const post = (message) => (root.route ? root.route.post(message) : root.trigger("outbox", message));
      root.page = new Page(root, { post, signal });
    }
    (root.route || root.page).receive(data);
  };
}

// One message is on its way at a time, so they arrive in order and the answers can be differences.
class Route {
  constructor(deliver) {
    Object.assign(this, { deliver, patience: REPLY_MILLISECONDS });
  }

  // What Streamlit draws later may be older than what the route has answered, so the route is asked.
  receive(data) {
    if (data.outbox !== this.state?.outbox) return this.deliver((this.state = data));
    this.state = { ...this.state, link: data.link };
    if (!this.isBusy) this.post({ name: data.outbox, actions: [] });
  }

  async post(message) {
    if (this.isBusy) return void (this.next = message);
    Object.assign(this, { isBusy: true, next: null });
    // On a slow line, a long document may need more time than a dead connection is given at first.
    const answer = await this.answerTo(message).catch(({ name }) => void (this.patience *= name === "TimeoutError" ? 2 : 1));
    this.isBusy = false;
    // The outbox sends again by itself what has had no answer, and it decides what follows a refusal.
    if (!answer || message.name !== this.state.outbox) return;
    this.patience = REPLY_MILLISECONDS;
    const isClear = (answer.acknowledged.length || !message.actions.length) && !answer.failure && !Object.keys(answer.problems).length;
    const { next } = this;
    const { changed, ...news } = answer;
    this.state = { ...this.state, screen: { ...this.state.screen, ...changed }, refusal: "", ...news };
    this.deliver(this.state);
    const actions = (next ?? message).actions.filter(({ id }) => !answer.acknowledged.includes(id));
    if (isClear && actions.length && !this.isBusy) this.post({ ...message, actions });
  }

  async answerTo({ name, actions }) {
    let size = 0;
    const sent = actions.filter((action, at) => (size += JSON.stringify(action).length) < MESSAGE_CHARACTERS || !at);
    const response = await fetch(`${location.pathname.replace(/\/$/, "")}/outbox?${this.state.link}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ name, actions: sent, version: this.state.version }),
      signal: AbortSignal.timeout(this.patience),
    });
    const answer = { ...NO_RECEIPT, ...(await response.json()) };
    if (response.status === 403) return { ...NO_RECEIPT, failure: "Not saved", refusal: answer.failure };
    // It would be refused for ever, and hold up all that comes after it.
    if (response.status === 413) return { ...NO_RECEIPT, acknowledged: [sent[0].id], problems: { [sent[0].id]: answer.failure } };
    return answer;
  }
}

function lifetimeOf(root) {
  const lifetime = new AbortController();
  const timer = setInterval(() => {
    if (root.isConnected) return;
    clearInterval(timer);
    lifetime.abort();
    delete root.page;
  }, GONE_CHECK_MILLISECONDS);
  return lifetime.signal;
}
