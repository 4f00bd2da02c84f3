// For a researcher in a hurry. It is run again with the page, so it installs itself only once.
if (!window.allowsForHurry) {
  window.allowsForHurry = true;
  const TYPING_PAUSE_MILLISECONDS = 500;
  let sending;

  // A second click would act again, or on whichever button has taken the first one's place.
  const ignoreSecondClick = (event) => {
    if (event.detail < 2 || !event.target.closest?.(".stButton, .stDownloadButton, .stLinkButton")) return;
    event.preventDefault();
    event.stopPropagation();
  };

  // Streamlit sends a text area only when it is left, or on Ctrl+Enter.
  const sendAfterPause = ({ target, isComposing }) => {
    clearTimeout(sending);
    if (isComposing || !target.matches("[class*=st-key-kept] textarea")) return;
    const press = new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true });
    sending = setTimeout(() => target.dispatchEvent(press), TYPING_PAUSE_MILLISECONDS);
  };

  addEventListener("click", ignoreSecondClick, { capture: true });
  addEventListener("input", sendAfterPause);
}
