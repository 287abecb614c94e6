package kube

import "botmux/assets/texts"

var (
	podIsStarting  = texts.Text{Zh: "Pod 正在启动", En: "the pod is starting"}
	podIsPending   = texts.Text{Zh: "Pod 还没有分到节点（%s）", En: "the pod has no node yet (%s)"}
	podIsLeaving   = texts.Text{Zh: "上一个 Pod 还没有结束", En: "the last pod has not gone yet"}
	podHasEnded    = texts.Text{Zh: "Pod 已结束（%s），正在换一个新的", En: "the pod has ended (%s), and is being replaced"}
	claimIsLeaving = texts.Text{Zh: "原来的卷正在删除", En: "the old volume is being deleted"}
	cannotStart    = texts.Text{Zh: "容器 %s 无法启动（%s）", En: "the container %s cannot start (%s)"}
	containerEnds  = texts.Text{
		Zh: "容器 %[1]s 退出了（%[2]s）；它的输出见 kubectl logs %[3]s -c %[1]s",
		En: "the container %[1]s has ended (%[2]s); for its output, see kubectl logs %[3]s -c %[1]s",
	}
	withStatus  = texts.Text{Zh: "%s，退出码 %d", En: "%s, status %d"}
	withWarning = texts.Text{Zh: "%s；%s", En: "%s; %s"}

	noKubectl = texts.Text{Zh: "botmux 的 PATH 上没有 kubectl；请安装后重启 botmux", En: "kubectl is not on botmux's PATH; install it, and restart botmux"}
	noAnswer  = texts.Text{Zh: "Kubernetes 没有响应", En: "Kubernetes does not answer"}
	noContext = texts.Text{
		Zh: "kubectl 的配置里没有 %s；请在 config.json 里给这台主机写上正确的 context，必要时再写上 kubeconfig",
		En: "kubectl's configuration has no %s; in config.json, give the host the right context, and a kubeconfig if need be",
	}
	lacksRight = texts.Text{
		Zh: "kubectl 的账号没有 %s 权限；请为它绑定 assets/kubernetes/rbac.yaml 里的 Role",
		En: "kubectl's account may not %s; bind the Role in assets/kubernetes/rbac.yaml to it",
	}

	badTemplate = texts.Text{Zh: "模板 %s 不能用：%s", En: "the template %s cannot be used: %s"}
	noContainer = texts.Text{Zh: "它需要一个带容器的 Pod", En: "it needs a Pod with a container"}
	strayObject = texts.Text{
		Zh: "它只能有一个 Pod 和至多一个 PersistentVolumeClaim；请去掉多出的 %s",
		En: "it may hold one Pod and at most one PersistentVolumeClaim; take out the extra %s",
	}
)
