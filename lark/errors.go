package lark

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"

	"botmux/assets/texts"
	"botmux/session/backoff"
)

// Kind says what can be done about an Error.
type Kind string

// The kinds of Error.
const (
	Transient      Kind = "transient"       // the outcome is unknown: retry with the same uuid
	RateLimited    Kind = "rate limited"    // retry, after RetryAfter if that is set
	CardLocked     Kind = "card locked"     // a click is being answered: retry shortly
	BadToken       Kind = "bad token"       // no token was given, or even a fresh one was refused
	BadCredentials Kind = "bad credentials" // wrong app id or secret
	QuotaSpent     Kind = "quota spent"     // until the first of next month
	NoPermission   Kind = "no permission"   // a scope is missing, or the app or its bot is switched off
	Unreachable    Kind = "unreachable"     // the bot may not post to this chat or person
	TargetGone     Kind = "target gone"     // the message or topic: try another anchor
	NoThread       Kind = "no thread"       // reply again, outside a thread
	CardExpired    Kind = "card expired"    // send a new card
	TooLarge       Kind = "too large"       // bytes, elements, tables or pixels
	BadContent     Kind = "bad content"     // send it in a plainer form
	Audited        Kind = "audited"         // the tenant's content audit refused it
	Refused        Kind = "refused"         // anything else; a retry will not help
)

// CodeDMByChatOnly is how some tenants refuse a DM that is addressed to a person. Its chat's id works.
const CodeDMByChatOnly = 230101

// Error is a failed call.
type Error struct {
	API        string
	Kind       Kind
	Status     int // HTTP; 0 if no answer came
	Code       int
	Msg        string
	LogID      string // what Feishu's support asks for
	RetryAfter time.Duration
	cause      error
}

func (e *Error) Error() string {
	if e.cause != nil {
		return fmt.Sprintf("%s: %v", e.API, e.cause)
	}
	text := fmt.Sprintf("%s: %s (code %d", e.API, e.Msg, e.Code)
	if e.LogID != "" {
		text += ", log id " + e.LogID
	}
	return text + ")"
}

func (e *Error) Unwrap() error { return e.cause }

// KindOf returns the Kind of the Error in err, or "" if there is none.
func KindOf(err error) Kind {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Kind
	}
	return ""
}

// CodeOf returns Feishu's code in err, or 0.
func CodeOf(err error) int {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Code
	}
	return 0
}

// Retryable reports whether the same call may succeed in a moment.
func Retryable(err error) bool {
	kind := KindOf(err)
	return kind == Transient || kind == RateLimited || kind == CardLocked || kind == BadToken
}

// Persist gives a passing failure of call two more chances, for a caller that cannot wait long.
// A call that has timed out has used up the time.
func Persist(ctx context.Context, call func() error) error {
	err := call()
	for _, wait := range []time.Duration{300 * time.Millisecond, 2 * time.Second} {
		if !Retryable(err) || errors.Is(err, context.DeadlineExceeded) || !backoff.Sleep(ctx, wait) {
			break
		}
		err = call()
	}
	return err
}

func decodeAnswer(resp *larkcore.ApiResp, answer any) *Error {
	var head struct {
		Code *int   `json:"code"`
		Msg  string `json:"msg"`
	}
	failure := &Error{Status: resp.StatusCode, LogID: resp.Header.Get(larkcore.HttpHeaderKeyLogId), Kind: Transient}
	if seconds, err := strconv.Atoi(resp.Header.Get("X-Ogw-Ratelimit-Reset")); err == nil {
		failure.RetryAfter = time.Duration(seconds) * time.Second
	}
	switch err := json.Unmarshal(resp.RawBody, &head); {
	case err != nil || head.Code == nil || *head.Code == 0 && resp.StatusCode != http.StatusOK:
		failure.Msg = fmt.Sprintf("an answer that is not Feishu's, with HTTP status %d", resp.StatusCode)
		if resp.StatusCode == http.StatusRequestEntityTooLarge {
			failure.Kind = TooLarge
		}
	case *head.Code != 0:
		failure.Code, failure.Msg = *head.Code, head.Msg
		failure.Kind = cmp.Or(kindOfCode(failure.Code, head.Msg), kindOfStatus(resp.StatusCode))
	case answer != nil && json.Unmarshal(resp.RawBody, answer) != nil:
		failure.Msg = "an answer of an unexpected shape"
	default:
		return nil
	}
	return failure
}

func kindOfCode(code int, msg string) Kind {
	switch code {
	case 230049, 1500, 2200, 5000, 10101, 18121:
		return Transient
	case 99991400, 230020, 11232, 11233, 11247:
		return RateLimited
	case 200810:
		return CardLocked
	case 99991661, 99991663, 99991665, 99991671:
		return BadToken
	case 10003, 10014, 10015, 1000040345:
		return BadCredentials
	case 99991403:
		return QuotaSpent
	case 99991672, 230027, 230006, 99991662:
		return NoPermission
	case 230002, 232009, 232011, 230013, 230018, 230035, 230053, CodeDMByChatOnly:
		return Unreachable
	case 230011, 230110, 230019, 230050, 230111, 231003:
		return TargetGone
	case 230071, 230072:
		return NoThread
	case 230031, 200750, 200740:
		return CardExpired
	case 230025, 200860, 300305, 234006, 234037, 234039:
		return TooLarge
	case 230001, 99992402, 99992361, 234010, 234011:
		return BadContent
	case 230028, 230022:
		return Audited
	case 230099:
		return kindOfCardError(msg)
	}
	return ""
}

// kindOfCardError classifies code 230099, which covers every fault of a card and names the cause only in its text.
func kindOfCardError(msg string) Kind {
	switch {
	case strings.Contains(msg, "card action is lock"):
		return CardLocked
	case strings.Contains(msg, "exceeds the limit"), strings.Contains(msg, "over limit"):
		return TooLarge
	}
	return BadContent
}

func kindOfStatus(status int) Kind {
	switch {
	case status == http.StatusTooManyRequests:
		return RateLimited
	case status >= http.StatusInternalServerError:
		return Transient
	}
	return Refused
}

// OutOfChat reports whether a call failed because the bot is not in the chat, or the group is disbanded.
func OutOfChat(err error) bool {
	const notInChat, disbanded, operatorNotInChat = 230002, 232009, 232011
	failure, ok := errors.AsType[*Error](err)
	return ok && (failure.Code == notInChat || failure.Code == disbanded || failure.Code == operatorNotInChat)
}

// Explain is texts.Of, but puts a failed call in words for people: its route and its code are for the log.
func Explain(err error) texts.Text {
	const notOwner = 232017
	failure, ok := errors.AsType[*Error](err)
	if _, worded := errors.AsType[texts.Text](err); worded || !ok {
		return texts.Of(err)
	}
	switch {
	case OutOfChat(err):
		return texts.BotLeftChat
	case failure.Code == notOwner:
		return texts.FeishuNotOwner
	}
	switch failure.Kind {
	case Transient, CardLocked:
		return texts.FeishuSilent
	case RateLimited:
		return texts.FeishuTooFast
	case BadToken, BadCredentials:
		return texts.FeishuBadSecret
	case QuotaSpent:
		return texts.FeishuNoQuota
	case NoPermission:
		return texts.FeishuNoScope.With(failure.Msg)
	case TargetGone:
		return texts.FeishuTargetGone
	default:
		return texts.FeishuRefuses.With(failure.Msg)
	}
}
