package texts

// What status, doctor and the dashboard say of another machine.
var (
	HostSays       = Text{"主机 %s 上：%s", "on the host %s: %s"}
	HostUnexamined = Text{"没能检查它的 CLI：%s", "its CLIs could not be examined: %s"}
	HostLacksTmux  = Text{
		"没有安装 tmux，所以连接一断，那里的 CLI 就会结束。请在那里安装（`apt install tmux` 或 `brew install tmux`），然后执行 `botmux restart`",
		"tmux is not installed, so its CLIs end with each link; install it there (`apt install tmux` or `brew install tmux`), and run `botmux restart`",
	}
	HostLacksDir   = Text{"%s 不是目录。请在那里创建，或在 bots.json 里更正", "%s is not a directory; create it there, or correct it in bots.json"}
	HostLacksLogin = Text{
		"%s 没有登录。请在那里运行一次 %s 并登录，或把密钥写进这个机器人的 \"env\"",
		"%s is not logged in; run %s there once and log in, or put a key in the bot's \"env\"",
	}
)
