// The list from which a seat's hero is chosen.

import { element, words } from "./dom.js";
import { same } from "./logic/tables.js";
import { rowName } from "./names.js";
import { session, store } from "./state.js";

const OWN_GUEST = "";

export function showPicker(select, seat) {
  const optionsOf = (table) =>
    store.rows(table).map(({ id, cells }) => new Option(rowName(id, cells), id));
  const row = session.rowOf(seat);
  const heroes = optionsOf("heroes");
  const guests = optionsOf("guests"); // Those that release 0.2.0 kept.
  if (!row) guests.unshift(new Option(rowName(seat, session.duel[seat].cells), OWN_GUEST));

  const listed = (options) => [...options].map((option) => [option.value, option.text]);
  if (!same(listed(select.options), listed([...heroes, ...guests]))) {
    select.replaceChildren(...heroes);
    if (guests.length > 0) select.append(element("optgroup", { label: words.guests }, ...guests));
  }
  select.value = row ?? OWN_GUEST;
  select.onchange = () =>
    session.choose({ [seat]: store.cells("guests", select.value) ?? select.value });
}
