package texts

// DemoHostName is the demo's other machine.
const DemoHostName = "devbox"

// The walk to another machine, and back.
var (
	DemoHost = DemoIdea{
		Title:  Text{"在另一台机器上运行", "Run on another machine"},
		About:  Text{"把话题交给一台主机，演示里由本机扮演", "Give a topic to a host, which this machine plays in the demo"},
		Prompt: Verbatim("/host " + DemoHostName),
	}
	DemoWhere = DemoIdea{
		Title:  Text{"问问它在哪里", "Ask where it runs"},
		Prompt: Text{"运行 printenv BOTMUX_HOME，告诉我结果。", "Run printenv BOTMUX_HOME, and tell me what it prints."},
		Script: Text{"[[run printenv BOTMUX_HOME]]", "[[run printenv BOTMUX_HOME]]"},
	}
	DemoHostList  = DemoIdea{Title: Text{"查看所有主机：/host", "See the hosts: /host"}, Prompt: Verbatim("/host")}
	DemoHostLocal = DemoIdea{Title: Text{"回到本机：/host local", "Come back: /host local"}, Prompt: Verbatim("/host local")}
)
