package texts

// Why a CLI cannot run in a sandbox, and what it is told there.
var (
	SandboxStopsGuests = Text{Zh: "沙箱无法启动，访客的每条消息都要等管理员放行。%s", En: "no sandbox can start, so each of a guest's messages waits for an operator. %s"}
	SandboxStopsAll    = Text{Zh: "已设置 \"sandbox\"，但沙箱无法启动，所以任何会话都无法运行。%s", En: "\"sandbox\" is on, but none can start, so no session runs. %s"}

	SandboxNeedsKey = Text{
		Zh: "%[1]s 要在沙箱里运行，需要一个不必交给它的密钥或令牌。请获取一个（%[2]s），并填入这个机器人 env 中的 %[3]s。",
		En: "To run in a sandbox, %[1]s needs a key or token that can be kept from it. Get one (%[2]s) and put it in this bot's env, as %[3]s.",
	}
	SandboxNeedsFile = Text{
		Zh: "%[1]s 启动时要写入 %[2]s，而沙箱不允许。请创建这个文件，或先在沙箱外的这个目录里运行一次 %[1]s。",
		En: "%[1]s writes %[2]s when it starts, which the sandbox does not allow. Create that file, or run %[1]s there once outside the sandbox.",
	}
	SandboxUndeclared = Text{
		Zh: "%s 还不能在沙箱里运行：它的声明里没有 \"sandbox\"。请在 config.json 的 \"clis\" 中补上。",
		En: "%s cannot run in a sandbox yet: its declaration has no \"sandbox\". Add that under \"clis\" in config.json.",
	}
	SandboxNeedsPackage = Text{
		Zh: "沙箱需要 bubblewrap。请安装：sudo apt install bubblewrap（或用 dnf、pacman）。",
		En: "The sandbox needs bubblewrap. Install it: sudo apt install bubblewrap (or with dnf or pacman).",
	}
	SandboxNeedsProfile = Text{
		Zh: "AppArmor 不允许 bubblewrap 启动（%s）。请运行：" + loadProfile,
		En: "AppArmor does not let bubblewrap start (%s). Run: " + loadProfile,
	}
	SandboxNeedsNamespaces = Text{
		Zh: "bubblewrap 无法启动（%s）。它需要用户命名空间：请检查 sysctl user.max_user_namespaces 和 kernel.unprivileged_userns_clone；在容器里则要允许创建命名空间。",
		En: "bubblewrap cannot start (%s). It needs user namespaces: check sysctl user.max_user_namespaces and kernel.unprivileged_userns_clone, and in a container, allow it to create namespaces.",
	}
	SandboxUnsupported = Text{
		Zh: "这个系统上无法启动沙箱（%s）。沙箱需要 Linux 或 macOS。",
		En: "No sandbox can start on this system (%s). It takes Linux or macOS.",
	}
	SandboxRefusesDir = Text{
		Zh: "%s 不能作为沙箱的工作目录：它是主目录、主目录的上级，或 botmux 自己的目录。请选择一个项目目录。",
		En: "%s cannot be a sandbox's directory: it is the home, lies above it, or is botmux's own. Choose a project's folder.",
	}
	SandboxGuardIsLink = Text{
		Zh: "%s 是符号链接，沙箱无法阻止它被替换。请把它换成真实的文件或目录；或在 sandboxPaths.readWrite 中列出它，接受这一风险。",
		En: "%s is a symbolic link, and the sandbox cannot keep it from being replaced. Make it a real file or folder, or accept that by listing it in sandboxPaths.readWrite.",
	}
	SandboxBadHost = Text{
		Zh: "sandboxHosts 中的 %q 无效。请写成 example.com、*.example.com、example.com:443、10.0.0.5 或 10.0.0.0/8；本机地址必须带端口，如 localhost:5432。",
		En: "%q in sandboxHosts is not valid. Write example.com, *.example.com, example.com:443, 10.0.0.5 or 10.0.0.0/8. This machine takes a port, as in localhost:5432.",
	}
	SandboxDirMoved = Text{
		Zh: "%s 现在指向了别处（%s），所以不会交给沙箱。如果这是有意的，请用 /cd 切换到新位置。",
		En: "%s now leads elsewhere (%s), so the sandbox does not get it. If that is meant, /cd to the new place.",
	}
	SandboxEmptyDir = Text{
		Zh: "%s 不会交给沙箱，所以这个会话在一个空目录里工作。",
		En: "%s is never given to a sandbox, so this session works in an empty directory.",
	}
)

const loadProfile = "sudo apt install apparmor-profiles && sudo ln -s /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"
