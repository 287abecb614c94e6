package sim

import (
	"fmt"
	"net/http"
)

// The platform's error codes that are used in more than one place.
const (
	codeBadContent   = 230001
	codeNotInChat    = 230002
	codeRecalled     = 230011
	codeChatRate     = 230020
	codeTooLarge     = 230025
	codeBadUpload    = 234001
	codeAPIRate      = 99991400
	codeQuota        = 99991403
	codeInvalidField = 99992402
)

// Error is a refusal in the platform's terms.
type Error struct {
	Code int
	Msg  string

	header http.Header
}

func (e *Error) Error() string { return fmt.Sprintf("%s (code %d)", e.Msg, e.Code) }

func (e *Error) status() int {
	switch e.Code {
	case codeAPIRate, codeQuota:
		return http.StatusTooManyRequests
	case codeBadCredentials, codeBadConnectionCredentials:
		return http.StatusOK
	}
	return http.StatusBadRequest
}

func refuse(code int, format string, args ...any) *Error {
	return &Error{Code: code, Msg: fmt.Sprintf(format, args...)}
}

// refuseCard wraps a cause in the envelope that all card errors share.
func refuseCard(cause int, format string, args ...any) *Error {
	return refuse(230099, "Failed to create card content, ext=ErrCode: %d; ErrMsg: %s; ", cause, fmt.Sprintf(format, args...))
}
