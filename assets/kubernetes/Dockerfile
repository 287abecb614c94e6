# One image for the topics' pods and for the daemon. From the repository's root:
#   docker build -f assets/kubernetes/Dockerfile -t botmux .
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /botmux .

FROM node:22-trixie-slim
# Add your projects' own tools here: a pod can write only its home and /tmp.
RUN apt-get update \
 && apt-get install -y --no-install-recommends \
      bubblewrap ca-certificates curl git kubernetes-client openssh-client procps ripgrep tini tmux \
 && rm -rf /var/lib/apt/lists/*
ARG CLIS="@anthropic-ai/claude-code @openai/codex"
RUN npm install --global $CLIS && npm cache clean --force
# Each new volume starts as a copy of /etc/skel. This spares every topic Claude Code's first-run questions.
RUN usermod --login agent --home /home/agent node \
 && echo '{"hasCompletedOnboarding": true}' >/etc/skel/.claude.json
COPY --from=build /botmux /usr/local/bin/botmux
ENV HOME=/home/agent LANG=C.UTF-8 DISABLE_AUTOUPDATER=1
USER 1000:1000
CMD ["tini", "--", "botmux", "run"]
