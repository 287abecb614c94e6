package bridge

// Binding is the conversation whose transcript a session follows.
type Binding struct {
	Conversation string `json:"conversation,omitempty"`
	// Stale is what the process file said when better evidence overruled it.
	// For as long as it goes on saying so, it cannot pull the session back.
	Stale string `json:"stale,omitempty"`
}

// Evidence is what each source says the conversation is. Empty means that it does not say.
type Evidence struct {
	Stated  string // the CLI's own announcement
	Token   string // the transcript in which a token that we typed has appeared
	Process string // the CLI's file about its own process, which some versions never refresh
	Newest  string // the transcript that was written last
	// Alone means that no other process could have written Newest.
	Alone bool
}

// Next weighs the evidence, best first.
func (b Binding) Next(e Evidence) Binding {
	overrule := func(conversation string) Binding {
		if e.Process == conversation {
			return Binding{Conversation: conversation}
		}
		return Binding{Conversation: conversation, Stale: e.Process}
	}
	switch {
	case e.Stated != "":
		return overrule(e.Stated)
	case e.Token != "":
		return overrule(e.Token)
	case e.Process != "" && e.Process != b.Stale && e.Process != b.Conversation:
		return Binding{Conversation: e.Process}
	case e.Newest != "" && e.Alone && e.Newest != b.Conversation:
		return overrule(e.Newest)
	case e.Process != "" && e.Process == b.Conversation:
		return Binding{Conversation: e.Process}
	}
	return b
}
