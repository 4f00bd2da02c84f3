// Shows HTML that the server has built and escaped.
export default function ({ data, parentElement }) {
  parentElement.querySelector(".root").innerHTML = data.html;
}
