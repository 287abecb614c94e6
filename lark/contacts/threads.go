package contacts

import (
	"net/url"
	"os"
	"strings"

	"botmux/store/config"
)

// ThreadLink opens a topic whose omt_ id is known, and is TopicLink for any other.
// Feishu does not document this link. Its clients differ in how they spell the ids, so it has both spellings.
func ThreadLink(bot config.Bot, chat, root, thread string) string {
	link := TopicLink(bot, chat, root)
	if root == "" || thread == "" || os.Getenv(DemoPageVar) != "" {
		return link
	}
	origin, _, _ := strings.Cut(link, "/client/")
	query := url.Values{
		"open_chat_id": {chat}, "openchatid": {chat}, "open_thread_id": {thread}, "openthreadid": {thread}, "thread_position": {"-1"},
	}
	return origin + "/client/thread/open?" + query.Encode()
}
