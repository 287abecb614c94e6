package changes

import "botmux/assets/texts"

var (
	filesChanged   = texts.Text{Zh: "%d 个文件 +%d −%d", En: "%d files +%d −%d"}
	oneFileChanged = texts.Text{Zh: "1 个文件 +%d −%d", En: "1 file +%d −%d"}
	moreFiles      = texts.Text{Zh: "……还有 %d 个文件", En: "… and %d more"}
	fileIsCut      = texts.Text{Zh: "这个文件没有显示完。", En: "There is more of this file."}
	noPatch        = texts.Text{Zh: "补丁文件没有发出：%s", En: "The patch file was not sent: %s"}
	onlyLargeFiles = texts.Text{Zh: "改动的文件都超过 8 MB。", En: "Each file that changed has over 8 MB."}
)

// fileNote names a git.File's Status or Kind.
func fileNote(key string) texts.Text {
	return map[string]texts.Text{
		"added":     {Zh: "新增", En: "new"},
		"deleted":   {Zh: "删除", En: "deleted"},
		"renamed":   {Zh: "改名", En: "renamed"},
		"binary":    {Zh: "二进制", En: "binary"},
		"large":     {Zh: "超过 8 MB 或无法读取，未保存内容", En: "over 8 MB or unreadable, so not kept"},
		"symlink":   {Zh: "符号链接", En: "link"},
		"submodule": {Zh: "子模块", En: "submodule"},
	}[key]
}
