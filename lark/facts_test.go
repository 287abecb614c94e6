package lark_test

import (
	"net/http"
	"slices"
	"testing"

	"botmux/lark"
	"botmux/lark/sim"
)

func TestAnAppWithJustTheScopesThatWeAskForCanReadNames(t *testing.T) {
	w := newWorld(t)
	w.Revoke(w.app, sim.ScopeContacts, sim.ScopeUserNames)
	w.Grant(w.app, lark.Names(lark.NeededScopes())...)
	if ann, err := w.client.User(t.Context(), w.ann.UnionID); err != nil || ann.Name != "Ann" || ann.ID != w.ann.OpenID(w.app) {
		t.Errorf("got %+v, %v", ann, err)
	}
}

func TestOnlyScopesOfTheTenantCount(t *testing.T) {
	w := newWorld(t)
	w.Revoke(w.app, sim.ScopeSend, sim.ScopeGroupAll)
	w.GrantToUsers(w.app, sim.ScopeSend)
	w.Grant(w.app, sim.ScopeGroupAllRead)
	if gaps, err := w.client.Gaps(t.Context()); err != nil || !slices.Equal(lark.Names(gaps.Scopes), []string{sim.ScopeSend}) {
		t.Errorf("got %+v, %v", gaps, err)
	}
}

func TestTryLaterIsRetryableWhateverTheStatus(t *testing.T) {
	w := newWorld(t)
	for _, code := range sim.TryLater() {
		for _, status := range []int{http.StatusOK, http.StatusBadRequest} {
			w.Inject(sim.Fault{API: sim.Send, Code: code, Status: status, Times: 1})
			if _, err := w.client.Send(t.Context(), w.chat.ID, hello()); !lark.Retryable(err) {
				t.Errorf("with HTTP %d, %v is %s", status, err, lark.KindOf(err))
			}
		}
	}
}

func TestAMobileNumberIsFoundHoweverItComesBack(t *testing.T) {
	w := newWorld(t)
	bob := w.AddUser("Bob")
	for _, prefix := range []string{"", "86", "+86"} {
		w.Configure(func(rules *sim.Rules) { rules.MobilePrefix = prefix })
		ids, err := w.client.OpenIDs(t.Context(), []string{w.ann.Mobile, "+86" + bob.Mobile, "+" + bob.Mobile})
		if err != nil || len(ids) != 2 || ids[w.ann.Mobile] != w.ann.OpenID(w.app) || ids["+86"+bob.Mobile] != bob.OpenID(w.app) {
			t.Errorf("when numbers come back after %q: %v, %v", prefix, ids, err)
		}
	}
}
