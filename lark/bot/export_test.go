package bot

const MaxSearchCalls = maxSearchCalls
