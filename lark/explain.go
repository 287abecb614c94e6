package lark

import (
	"errors"

	"botmux/assets/texts"
)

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
