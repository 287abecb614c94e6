package host

import "botmux/assets/texts"

var (
	isAway     = texts.Text{Zh: "连不上主机 %s：%s", En: "The host %s cannot be reached: %s"}
	notListed  = texts.Text{Zh: "config.json 的 hosts 里没有它", En: "it is not among the hosts in config.json"}
	badEntry   = texts.Text{Zh: "config.json 里的配置有误：%s", En: "its entry in config.json is wrong: %s"}
	linkLost   = texts.Text{Zh: "连接断开了", En: "the link was lost"}
	silent     = texts.Text{Zh: "它没有响应", En: "it does not answer"}
	needsTopic = texts.Text{Zh: "主机 %s 为每个话题单独开一台机器，所以只能在已有会话的话题里这样做。", En: "The host %s has a machine for each topic, so this works only in a topic that has a session."}
	copying    = texts.Text{Zh: "正在把 botmux 复制过去", En: "botmux is being copied there"}
	notCopied  = texts.Text{Zh: "无法把 botmux 复制到 %s：%s", En: "botmux cannot be copied to %s: %s"}
	withCure   = texts.Text{Zh: "%s\n%s", En: "%s\n%s"}

	commandEnded = texts.Text{Zh: "连接命令结束了（%s）", En: "its command has ended (%s)"}
	noInput      = texts.Text{Zh: "连接命令没有把输入传过去；docker exec 之类的命令需要 -i", En: "its command does not pass input on; docker exec and the like need -i"}
	notWhole     = texts.Text{Zh: "副本在那里不能运行，或者不完整", En: "the copy does not run there, or is not whole"}

	otherPlatform = texts.Text{
		Zh: "它是 %[1]s，而本机是 %[2]s，所以不能把 botmux 复制过去。请把 %[1]s 版的 botmux %[3]s 放到它的 PATH 上，或放在 %[4]s。在该版本的源码目录里可以这样构建：%[5]s",
		En: "it runs %[1]s and this machine %[2]s, so botmux cannot copy itself there. Put botmux %[3]s for %[1]s on its PATH, or at %[4]s. In the source of that version, this builds it: %[5]s",
	}
	checkHostKey = texts.Text{
		Zh: "请以运行 botmux 的用户执行一次 `%s`，并核对主机密钥。",
		En: "As the user who runs botmux, run `%s` once, and check the host's key.",
	}
	needsKey = texts.Text{
		Zh: "botmux 不能输入密码。请配置密钥，让运行 botmux 的用户执行 `%s` 时不需要任何输入。",
		En: "botmux cannot type a password. Set up a key, so that `%s` asks nothing of the user who runs botmux.",
	}
)
