import { followAccount } from "./data/account.js";
import { ignoreRefusal } from "./data/api.js";
import { exchange, followIdentity, loadSession, maySeeMarkets, me } from "./data/session.js";
import { connect } from "./data/stream.js";
import { showFrame } from "./frame.js";
import { followNews } from "./news.js";
import { showPage } from "./router.js";
import { update } from "./ui/dom.js";
import { ignoreSecondClicks } from "./ui/form.js";
import { failure } from "./ui/parts.js";

try {
  await loadSession();
  ignoreSecondClicks();
  showFrame();
  if (me.userId) followAccount(followNews());
  addEventListener("hashchange", showPage);
  showPage();
  me.watch(showPage);
  followIdentity();
  if (maySeeMarkets()) connect(exchange.streamUrl);
} catch (error) {
  ignoreRefusal(error);
  update(
    document.getElementById("page"),
    failure(error, () => location.reload()),
  );
}
