// Generated from the core's commands by `scripts/test types`. Do not edit.

export type About = { version: string, licence: string, 
/**
 * Wicket's folders, each with its path.
 */
folders: Array<[Folder, string]>, };

/**
 * A program's confinement in words.
 */
export type AccessWords = { 
/**
 * A word or two for a badge, such as "Confined".
 */
label: string, 
/**
 * Sentences that say what the program can reach.
 */
meaning: string, };

export type ActivityChange = { "kind": "call", call: Call, } | { "kind": "calls_deleted", ids: Array<number>, } | { "kind": "cleanup", cleanup: Progress | null, };

/**
 * Selects calls. A call must match every field that is set.
 */
export type ActivityFilter = { 
/**
 * Words that must all occur in the server, tool, reason or arguments.
 */
query?: string, id?: number, kind?: CallKind, server?: string, tool?: string, origin?: Origin, session?: number, app?: string, verdict?: Verdict, outcome?: Outcome, 
/**
 * Selects calls that began before this time, in milliseconds since 1970.
 */
olderThan?: number, };

export type Answer = { "kind": "allow", scope: Scope, } | { "kind": "allow_edited", arguments: string, } | { "kind": "deny", reason: string, } | { "kind": "start", allowReadOnly: boolean, } | { "kind": "submit", content: string, } | { "kind": "proceed" } | { "kind": "decline" } | { "kind": "cancel" };

export type ApiError = { code: ErrorCode, 
/**
 * The cause, as a sentence. It may quote a server.
 */
message: string, 
/**
 * The next step, as a sentence.
 */
hint: string | null, };

/**
 * How an app is connected.
 */
export type AppLink = "attached" | "headless" | "http";

/**
 * An app's token for the HTTP gateway. It is shown once, and only its hash is stored.
 */
export type AppToken = { token: string, 
/**
 * An `mcpServers` snippet with the URL and the token.
 */
snippet: string, };

export type Approval = { call: number, tool: string, risk: Risk, origin: Origin, 
/**
 * The title of the chat that asks, or the name of the app.
 */
asker: string | null, 
/**
 * The name of the session's project.
 */
project: string | null, 
/**
 * What the call will do, if the shape of its arguments says. It is revised when the files change.
 */
preview: Preview | null, 
/**
 * Whether its changes can be undone. It is absent for a call that only reads.
 */
undoability?: Undoability, 
/**
 * Why it asks, as a sentence.
 */
reason: string, 
/**
 * The arguments exactly as they will be sent, as JSON text.
 */
arguments: string, 
/**
 * Why the call is not routine work, as a sentence, unless `reason` says that already.
 */
notRoutine: string | null, 
/**
 * The answers on offer, at most three. Under an ask rule that is only `once`.
 */
choices: Array<Choice>, destinations: Array<Destination>, 
/**
 * Where the new destinations first appeared, for those that a result of this session holds.
 */
sightings: Array<Sighting>, 
/**
 * The tool's input schema as JSON text, for editing the arguments.
 */
schema: string, 
/**
 * How the tool differs from the definition that was accepted.
 */
change: ToolChange | null, 
/**
 * The other servers whose data is in the chat, and could leave through this tool.
 */
exposed: Array<string>, };

/**
 * A text field of a prompt or a template.
 */
export type Argument = { name: string, title: string | null, description: string, required: boolean, };

/**
 * The values of a prompt's or a template's arguments, by name.
 */
export type ArgumentValues = Record<string, string>;

/**
 * A resource or a prompt to attach. `result` is JSON text, as `read_resource` or `get_prompt` returned it.
 */
export type Attachment = { "kind": "resource", server: string, uri: string, result: string, } | { "kind": "prompt", server: string, prompt: string, result: string, };

export type AttachmentKind = "resource" | "prompt" | "file";

export type AttachmentView = { id: string, kind: AttachmentKind, server: string | null, 
/**
 * The resource's URI, or the name of the prompt or the file.
 */
name: string, 
/**
 * The type of a file that is an image or a PDF.
 */
mimeType: string | null, 
/**
 * The size of its text and images, in bytes.
 */
size: number, 
/**
 * The start of its text, which is not Markdown.
 */
preview: string, 
/**
 * The model was not given all of it at once.
 */
shortened: boolean, };

export type Block = { "kind": "text", text: string, } | { "kind": "reasoning", text: string, } | { "kind": "tool", card: ToolCard, } | { "kind": "attachment", attachment: AttachmentView, };

export type BlockHead = { 
/**
 * The block's place among the result's blocks.
 */
number: number, kind: BlockKind, name: string | null, uri: string | null, 
/**
 * The address that a link opens in a browser, if it is a web link.
 */
url: string | null, mimeType: string | null, 
/**
 * The size of its contents, if they can be saved.
 */
bytes: number | null, };

export type BlockKind = "text" | "text_resource" | "blob" | "image" | "audio" | "link" | "unreadable";

export type Call = { id: number, kind: CallKind, server: string, 
/**
 * For a server's question, the tool that was running; empty if that is not known.
 */
tool: string, origin: Origin, 
/**
 * The session that it belongs to. A server's own question has none unless one session was calling that server.
 */
session: number | null, 
/**
 * The chat whose model made the call.
 */
chat: number | null, 
/**
 * The connected app that made the call.
 */
app: string | null, 
/**
 * The URI of the view that shows its result.
 */
view: string | null, risk: Risk, verdict: Verdict, 
/**
 * Why it got that verdict, as a sentence.
 */
reason: string, 
/**
 * The rule that allowed it, refused it or had it asked.
 */
rule: number | null, 
/**
 * The person changed its arguments before allowing it.
 */
edited: boolean, outcome: Outcome, 
/**
 * When the call began, in milliseconds since 1970.
 */
startedAt: number, 
/**
 * The time from sending the call to its reply.
 */
durationMs: number | null, 
/**
 * Present when the call has ended without a result.
 */
error: ApiError | null, progress: Progress | null, 
/**
 * The server's id for it, if it ran as a task.
 */
task: string | null, 
/**
 * How its result breaks the tool's `outputSchema`.
 */
outputProblems: Array<FieldError>, 
/**
 * The files that it has changed, if there are any.
 */
changes?: ChangeCount, };

/**
 * How a later call differs from an earlier one. A part that reads the same in both has no lines.
 */
export type CallComparison = { arguments: Array<DiffLine>, result: Array<DiffLine>, 
/**
 * Whether the results are identical, including the data and metadata that the lines leave out.
 */
isSameResult: boolean, };

export type CallDetail = { call: Call, 
/**
 * The arguments, as JSON text.
 */
arguments: string, 
/**
 * The MCP result object, as JSON text.
 */
result: string | null, };

/**
 * What a row records. For a server's question, `arguments` is its request, `result` is Wicket's answer, and `risk` has
 * no meaning.
 */
export type CallKind = "call" | "sampling" | "elicitation" | "read" | "prompt" | "undo";

export type CallRequest = { server: string, tool: string, 
/**
 * The arguments, as the JSON text of an object.
 */
arguments: string, 
/**
 * Whether to send arguments that break the tool's schema. Only a person may.
 */
sendAnyway: boolean, };

/**
 * One server, as it would be saved with the answers so far.
 */
export type Candidate = { 
/**
 * The server's index in the review.
 */
key: number, name: string, from: Provenance, description: string | null, novelty: Novelty, 
/**
 * The entry, whose credentials are already `${secret:...}` references.
 */
entry: ServerEntry, review: LaunchReview, 
/**
 * The places whose values will move to the keychain.
 */
credentials: Array<Slot>, fields: Array<ImportField>, 
/**
 * Deny and ask rules, tool filters among them. They are saved with the server.
 */
rules: Array<Described<RuleDraft>>, 
/**
 * Allow rules and hooks, which are saved only if the person chooses them.
 */
offers: Array<Suggestion>, 
/**
 * Sentences on what was changed or left behind.
 */
notes: Array<string>, 
/**
 * The program, or its folder, is not on this computer. The hint says how to get it. It can be saved anyway.
 */
missing: ApiError | null, 
/**
 * Why it cannot be saved with these answers.
 */
problem: ApiError | null, };

export type CardState = { "kind": "pending" } | { "kind": "call", call: Call, shortened: boolean, } | { "kind": "answered", text: string, isError: boolean, };

export type Change = { "kind": "store_changed" } | { "kind": "secrets", state: SecretsState, } | { "kind": "settings", settings: Settings, } | { "kind": "copying", copying: Array<CopyProgress>, } | { "kind": "gateway", state: GatewayState, } | { "kind": "projects", projects: Array<Project>, } | { "kind": "chat", change: ChatChange, } | ClientChange | GateChange | ServersChange | InboxChange | ActivityChange;

/**
 * How many files a call or a session has changed. A database or a repository counts as one.
 */
export type ChangeCount = { files: number, 
/**
 * How many of them something else may have changed.
 */
uncertain: number, 
/**
 * How many of them have been undone.
 */
undone: number, 
/**
 * The lines that a call has added and removed, if those of all its certain changes were counted.
 */
added: number | null, removed: number | null, };

/**
 * One top-level field of a tool's definition that has changed.
 */
export type ChangedPart = { 
/**
 * The field's heading. An unknown field's is its name in quotes, so that it cannot pass for a known one.
 */
label: string, 
/**
 * The field's name in the definition, also in quotes if it is unknown.
 */
key: string, 
/**
 * Whether the lines are the sentences of a text, and not JSON.
 */
isText: boolean, lines: Array<DiffLine>, };

/**
 * Whose changes are meant. A call may itself be an undo.
 */
export type ChangesOf = { "call": number } | { "session": number };

export type Chat = { id: number, title: string, model: string, switches: Switches, 
/**
 * When its last turn began, in milliseconds since 1970.
 */
updatedAt: number, 
/**
 * The tokens used, summed over every request that the chat has made.
 */
usage: Usage, 
/**
 * How the last turn ended. It is absent while a turn runs, in this process or another.
 */
ending: Ending | null, 
/**
 * What Wicket leaves out of the model's view and why, as sentences. They may quote a server or a provider.
 */
notices: Array<string>, 
/**
 * The messages that the model no longer sees, because of a retry or an edit that has no whole answer.
 */
setAside: Array<number>, 
/**
 * The last message that each summary covers, oldest first. The model sees the latest summary and what follows it.
 */
summaries: Array<number>, 
/**
 * The person's instructions for this chat alone.
 */
instructions: string, };

export type ChatChange = { "kind": "providers", providers: Array<Provider>, defaultModel: string | null, } | { "kind": "chat", chat: Chat, } | { "kind": "chat_removed", chat: number, } | { "kind": "phase", chat: number, phase: Phase, } | { "kind": "turn_ended", chat: number, } | { "kind": "message", chat: number, message: Message, } | { "kind": "block", chat: number, message: number, index: number, block: Block, } | { "kind": "delta", chat: number, message: number, index: number, text: string, } | { "kind": "messages_removed", chat: number, ids: Array<number>, };

export type ChatHit = { chat: Chat, 
/**
 * The words around a match, if it was in a message.
 */
excerpt: string | null, };

export type ChatState = { providers: Array<Provider>, 
/**
 * The model for a new chat: the one last chosen, as long as its provider exists.
 */
defaultModel: string | null, 
/**
 * This process's running turns, at most one for each chat.
 */
turns: Array<Turn>, };

/**
 * What a model would be offered. Token counts are estimates.
 */
export type ChatTools = { 
/**
 * The servers that may run: those that are enabled and have consent.
 */
servers: Array<ServerSwitch>, 
/**
 * How many tools the model can reach.
 */
count: number, 
/**
 * How many tokens the tool definitions add to each request.
 */
tokens: number, 
/**
 * Whether there are so many tools that the model gets a search tool instead of their definitions.
 */
searching: boolean, };

export type Check = { name: string, tool: string, 
/**
 * The arguments as JSON text, with their variables unresolved.
 */
arguments: string, expect: Expectation, 
/**
 * The line of the file on which the check begins, or 0 if it is not saved yet.
 */
line: number, };

/**
 * A recorded call as a check that expects the same result again.
 */
export type CheckDraft = { 
/**
 * The file to offer, if the server has one or its folder is known.
 */
path: string | null, 
/**
 * It expects both the text and the data that the result had. The author keeps one of them.
 */
check: Check, 
/**
 * The variables that have taken the place of secrets in the arguments.
 */
variables: Array<string>, };

export type CheckFile = { 
/**
 * The name of the server that the checks call.
 */
server: string, checks: Array<Check>, };

/**
 * One way in which a check failed.
 */
export type CheckProblem = { message: string, 
/**
 * The difference from what was expected (removed lines) to what came back (added lines).
 */
lines: Array<DiffLine>, };

export type CheckResult = { status: CheckStatus, 
/**
 * The call on record, unless the check ended before there was one.
 */
call: number | null, durationMs: number | null, problems: Array<CheckProblem>, };

export type CheckStatus = "passed" | "failed" | "refused";

export type Choice = { scope: Scope, label: Phrase, 
/**
 * Sentences on how far it reaches. It is empty where the label says all.
 */
detail: Phrase, };

export type ClientChange = { "kind": "log_grew", server: string, } | { "kind": "resource_updated", server: string, instance: number, uri: string, } | { "kind": "traffic_changed", server: string, };

export type Completions = { 
/**
 * At most 100 suggestions, best first.
 */
values: Array<string>, hasMore: boolean, };

/**
 * A condition of a rule. A `key` names an argument, with dots for nested ones, and reaches every item of a list.
 *
 * When Wicket cannot tell whether a condition holds, an allow rule does not apply and an ask or deny rule does.
 */
export type Condition = { "kind": "read_only" } | { "kind": "equals", key: string, value: string, } | { "kind": "inside", key: string, folder: string, } | { "kind": "no_other_paths" } | { "kind": "tool_not_in", tools: Array<string>, } | { "kind": "project", folder: string, } | { "kind": "session", id: number, } | { "kind": "routine" } | { "kind": "known_destinations", also?: Array<string>, } | { "kind": "unprotected_files" };

export type Confinement = { "kind": "confined", folders: Array<string>, network: boolean, 
/**
 * The hosts that it reaches without asking. This is absent if it reaches every host, or none.
 */
hosts?: Array<string>, } | { "kind": "unconfined", reason: Exemption, } | { "kind": "impossible", reason: Exemption, };

/**
 * What the person says about a connection. Servers go by their names in the app.
 */
export type ConnectChoices = { 
/**
 * The servers that stay in the app.
 */
keep: Array<string>, 
/**
 * The servers that get `${project}` in place of their folder.
 */
followProject: Array<string>, 
/**
 * Whether the app's allow rules for the servers are saved too.
 */
allowRules: boolean, };

/**
 * What connecting would do. Nothing has been saved or started, and no credential is in it.
 */
export type ConnectReview = { title: string, 
/**
 * The servers that can move to Wicket, provided that they start there.
 */
servers: Array<MovableServer>, left: Array<LeftServer>, files: Array<FileDifference>, 
/**
 * Sentences on whether the app will still ask its own question.
 */
whoAsks: string, 
/**
 * A hash of what would run. Connecting names it, so that a later edit of the app's file gets no consent unseen.
 */
stamp: string, };

export type Connected = { 
/**
 * The names in Wicket of the servers that the gateway has replaced.
 */
moved: Array<string>, left: Array<LeftServer>, 
/**
 * The changes as they were written.
 */
files: Array<FileDifference>, whoAsks: string, };

export type ConnectedApp = { 
/**
 * The `--app NAME` of its snippet.
 */
name: string, 
/**
 * Whether the person has accepted the app. Until then it sees nothing.
 */
accepted: boolean, connections: number, 
/**
 * The servers that the app sees. When absent it sees every server, including those added later.
 */
servers: Array<string> | null, 
/**
 * Whether the app gets one tool that searches and one that calls, in place of every definition.
 */
search: boolean, hasToken: boolean, };

/**
 * A copy that takes long enough to be shown, as the first of a folder does.
 */
export type CopyProgress = { folder: string, 
/**
 * It counts files, and has no total while they are being listed.
 */
progress: Progress, };

/**
 * A rule or a hook as the window receives it, with its words beside its own fields.
 */
export type Described<T> = { words: RuleWords, } & T;

export type Destination = { 
/**
 * The argument, with dots for nested ones.
 */
key: string, kind: DestinationKind, 
/**
 * The form in which it is compared and remembered.
 */
value: string, 
/**
 * The part of the argument that it was read from.
 */
written: string, standing: Standing, };

export type DestinationKind = "mail" | "number" | "host" | "name" | "unclear";

export type DiffLine = { kind: DiffLineKind, text: string, 
/**
 * The line's number, counted from 1: in the earlier text if it was removed, and otherwise in the later one.
 */
number?: number, 
/**
 * The text in pieces, of which the second, the fourth and so on have changed. It is empty if no words are marked.
 */
words?: Array<string>, 
/**
 * The lines that a skipped line stands for, if they were kept. `number` is that of the first.
 */
folded?: Array<string>, };

export type DiffLineKind = "same" | "added" | "removed" | "skipped" | "note";

/**
 * How one text differs from another. Equal texts give no lines.
 */
export type Difference = { lines: Array<DiffLine>, 
/**
 * The number of added lines.
 */
added: number, 
/**
 * The number of removed lines.
 */
removed: number, };

export type Direction = "sent" | "received";

export type Disconnection = { files: Array<FileDifference>, 
/**
 * Sentences on what cannot be put back.
 */
warning: string | null, };

/**
 * What the person sends.
 */
export type Draft = { 
/**
 * The message's text, which may be empty if there are attachments.
 */
text: string, attachments: Array<Attachment>, 
/**
 * The ids of files from `draft_files`.
 */
draftFiles: Array<string>, 
/**
 * Replaces the chat's own instructions, from this message on.
 */
instructions: string | null, 
/**
 * The id of the project in which a new chat begins. A later message does not change it.
 */
project?: number, 
/**
 * The parts of the text that were pasted. The rest was typed.
 */
pasted: Array<TextRange>, };

/**
 * The chat that a draft is for. One that has not started yet is known only by its project.
 */
export type DraftOwner = { chat: number | null, project: number | null, };

export type Ending = { "kind": "answered" } | { "kind": "stopped" } | { "kind": "step_limit", steps: number, } | { "kind": "failed", problem: Problem, };

export type Era = "legacy" | "modern";

/**
 * What a caller may branch on.
 */
export type ErrorCode = "invalid" | "refused" | "consent_missing" | "sign_in_needed" | "client_needed" | "keychain" | "unreachable" | "confinement" | "timed_out" | "cancelled" | "server" | "config" | "other";

export type Event = { 
/**
 * Each event has the next number. A subscriber that sees a gap must subscribe again.
 */
seq: number, change: Change, };

/**
 * Why Wicket does not confine a server.
 */
export type Exemption = "no_folders" | "chosen" | "container" | "platform";

/**
 * What must hold of a result. Every part that is set must hold.
 */
export type Expectation = { isError: boolean, 
/**
 * The whole of the result's text.
 */
text: string | null, 
/**
 * Passages of the result's text.
 */
contains: Array<string>, 
/**
 * A regular expression that matches somewhere in the result's text.
 */
matches: string | null, 
/**
 * JSON text that the result's data must equal, apart from the members that it does not name.
 */
data: string | null, };

export type Failure = { step: Step, error: ApiError, exitCode: number | null, 
/**
 * The last lines that the program wrote to stderr.
 */
stderr: Array<string>, };

/**
 * The features that a server's capabilities declare, in either era.
 */
export type Features = { resources: boolean, 
/**
 * Its resources can be watched.
 */
subscriptions: boolean, prompts: boolean, completions: boolean, logging: boolean, tasks: boolean, };

/**
 * One way in which a value breaks its schema.
 */
export type FieldError = { 
/**
 * A JSON Pointer to the field; a missing field is named itself. Empty means the whole value.
 */
path: string, message: string, };

/**
 * One thing that has changed, and that is undone as a whole.
 */
export type FileChange = { 
/**
 * The absolute path, by which the other commands select it.
 */
path: string, change: FileChangeKind, kind: FileKind, 
/**
 * What to call it: its path within the copied folder, or words such as "Git: commit 3f2a9c1, not pushed".
 */
name: string, 
/**
 * The numbers of added and removed lines, for a text that has been compared.
 */
added: number | null, removed: number | null, 
/**
 * Whether a repository's new commits have reached a remote.
 */
pushed: boolean | null, 
/**
 * Something else may have made the change, so it is undone only when it is selected.
 */
uncertain: boolean, 
/**
 * Something else has changed it since, so undoing it is a conflict.
 */
editedSince: boolean, undone: boolean, 
/**
 * The undo that took it back, if that can still be undone in turn, which redoes this change.
 */
undoneBy: number | null, 
/**
 * Whether there is a copy to go back to.
 */
copied: boolean, 
/**
 * Why there is no copy, or else why the change is uncertain, as a sentence.
 */
note: string | null, };

export type FileChangeKind = "added" | "modified" | "removed";

export type FileDifference = { path: string, difference: Difference, };

export type FileKind = "file" | "folder" | "link" | "database" | "repository";

export type Finding = { severity: Severity, topic: Topic, 
/**
 * The item that the finding is about, which is absent when it concerns the whole server.
 */
item: ItemId | null, 
/**
 * What is wrong and what to do, in sentences.
 */
message: string, };

export type Folder = "settings" | "data" | "log";

/**
 * An app on this computer whose files Wicket knows.
 */
export type FoundApp = { 
/**
 * The name that the commands take, such as "claude-code".
 */
name: string, title: string, 
/**
 * The file that lists its servers.
 */
path: string, 
/**
 * Whether that file has the gateway.
 */
connected: boolean, 
/**
 * Whether there is a gateway to take out or a change to take back.
 */
canDisconnect: boolean, 
/**
 * The names of the servers that it starts itself, and that do not pass Wicket.
 */
ownServers: Array<string>, 
/**
 * Why its files cannot be read.
 */
problem: ApiError | null, };

export type GateChange = { "kind": "rules", rules: Array<Described<Rule>>, } | { "kind": "safeguards", safeguards: Safeguards, };

export type GatewayState = { 
/**
 * The apps that are accepted or attached, sorted by name.
 */
apps: Array<ConnectedApp>, 
/**
 * Once an app is accepted, commands that are not declared harmless are confirmed in the window.
 */
confirmCommands: boolean, 
/**
 * The HTTP gateway's port, which is absent while it is switched off.
 */
httpPort: number | null, 
/**
 * The HTTP gateway's URL, which is present while it listens.
 */
httpUrl: string | null, 
/**
 * Why the HTTP gateway could not listen.
 */
httpProblem: ApiError | null, };

/**
 * The hints that take the place of a tool's own.
 */
export type Hints = { risk: Risk, 
/**
 * Whether the tool reaches nobody but its own server, as `openWorldHint: false` says.
 */
isClosed: boolean, };

export type Hook = { id: number, 
/**
 * A server's name or a pattern, as in a rule.
 */
server: string, tool: string | null, 
/**
 * The command line, which the system's shell runs.
 */
command: string, 
/**
 * The time limit in seconds. A hook that takes longer refuses the call.
 */
timeout: number, };

/**
 * A command of the person's that sees each matching call first, and can refuse it.
 */
export type HookDraft = { 
/**
 * A server's name or a pattern, as in a rule.
 */
server: string, tool: string | null, 
/**
 * The command line, which the system's shell runs.
 */
command: string, 
/**
 * The time limit in seconds. A hook that takes longer refuses the call.
 */
timeout: number, };

export type HostAccess = "always" | "until_stop" | "not_agreed" | "not_allowed";

export type HostList = { 
/**
 * The hosts that the server has tried, oldest first, and then the entries of its list that it has not used.
 */
hosts: Array<HostRow>, 
/**
 * What the person gives up by allowing a host, as a sentence. It is absent once the server has one.
 */
caution: string | null, };

export type HostQuestion = { 
/**
 * A name in ASCII, or an IPv4 address.
 */
host: string, port: number, 
/**
 * The call in flight, if there is just one.
 */
tool: string | null, 
/**
 * The port, the call, and what the server could send.
 */
detail: Phrase, 
/**
 * What else the person should know before answering, as sentences.
 */
cautions: Array<string>, };

export type HostRow = { 
/**
 * A host and a port, or an entry of the list.
 */
host: string, access: HostAccess, 
/**
 * The entry that allows it, if that is a wider one.
 */
entry: string | null, connections: number, refused: number, 
/**
 * The bytes that the server sent.
 */
sent: number, 
/**
 * The bytes that the server received.
 */
received: number, 
/**
 * When it last tried the host, in milliseconds since 1970.
 */
lastAt: number | null, };

export type HttpDetail = { method: string, url: string, 
/**
 * Names and values, with credentials masked.
 */
requestHeaders: Array<[string, string]>, status: number | null, responseHeaders: Array<[string, string]>, };

/**
 * What the person says about one candidate.
 */
export type ImportChoice = { key: number, 
/**
 * The name to save the server under; the suggested one when unset.
 */
name: string | null, 
/**
 * The answers by field key. Each is a list, and an empty list clears the field's default.
 */
values: Record<string, string[]>, 
/**
 * Folders to add to its roots.
 */
roots: Array<string>, 
/**
 * Whether Wicket is to ask before the program reaches a host.
 */
askNetwork: boolean, 
/**
 * The values to keep in the keychain. When unset, all that look like credentials.
 */
secrets: Array<Slot> | null, 
/**
 * The indexes of the chosen entries in the candidate's `offers`.
 */
offers: Array<number>, 
/**
 * Whether to allow read-only tools. It applies only when the person consents.
 */
allowReadOnly: boolean, 
/**
 * Whether `${project}` takes the place of the server's folder.
 */
followProject?: boolean, };

/**
 * A value to ask the person for.
 */
export type ImportField = { key: string, label: string, description: string | null, kind: ImportFieldKind, required: boolean, 
/**
 * Whether the field takes a list.
 */
multiple: boolean, 
/**
 * The value that is used until the person answers. A secret's default is never shown.
 */
default: Array<string>, 
/**
 * The text that stood in for the value, such as YOUR_API_KEY.
 */
placeholder: string | null, 
/**
 * Whether the field is required and has no value yet.
 */
unanswered: boolean, };

export type ImportFieldKind = { "kind": "text" } | { "kind": "secret" } | { "kind": "number", min: number | null, max: number | null, } | { "kind": "switch" } | { "kind": "choice", options: Array<string>, } | { "kind": "folder" } | { "kind": "file" };

/**
 * What a source holds. Nothing has been saved or started, and no credential is in it.
 */
export type ImportReview = { id: number, servers: Array<Candidate>, 
/**
 * Entries, and found files, that cannot be imported.
 */
skipped: Array<Unusable>, };

export type ImportSource = { "kind": "text", text: string, } | { "kind": "file", path: string, sha256: string | null, } | { "kind": "found" } | { "kind": "registry", name: string, version: string | null, way: number | null, };

export type Imported = { key: number, name: string, 
/**
 * Whether a server was added. It is false for a duplicate, and on an error.
 */
added: boolean, 
/**
 * Why this server was not saved. The other servers are not affected.
 */
error: ApiError | null, };

export type InboxChange = { "kind": "question_asked", question: Question, } | { "kind": "question_closed", id: number, };

/**
 * One way to run a registry's server.
 */
export type InstallOptionSummary = { 
/**
 * The kind is npm, pypi, oci, mcpb, remote, or another that Wicket cannot install.
 */
kind: string, 
/**
 * The package or the URL.
 */
identifier: string, 
/**
 * Why Wicket cannot install it.
 */
obstacle: string | null, };

/**
 * Whom an instance serves.
 */
export type InstanceOwner = { "kind": "window" } | { "kind": "project" } | { "kind": "session", id: number, of: SessionKind, name: string | null, } | { "kind": "trial" };

/**
 * One process of a server, or one connection to it.
 */
export type InstanceView = { id: number, owner: InstanceOwner, project: Project | null, state: ServerState, 
/**
 * The folder that a running program was started in.
 */
workingFolder: string | null, 
/**
 * When it was last started, in milliseconds since 1970.
 */
startedAt: number, 
/**
 * Whether its session or project is gone, so that only its log and traffic are left.
 */
hasEnded: boolean, };

/**
 * Which sessions share a server's process, or its remote connection.
 */
export type Instances = "session" | "project" | "shared";

export type Item = { "kind": "tool" } & ToolSummary | { "kind": "resource" } & ResourceSummary | { "kind": "template" } & TemplateSummary | { "kind": "prompt" } & PromptSummary;

export type ItemHit = { server: string, item: Item, };

/**
 * One thing that a server offers.
 */
export type ItemId = { kind: ItemKind, 
/**
 * The name of a tool or prompt, the URI of a resource, or the text of a template.
 */
key: string, };

export type ItemKind = "tool" | "resource" | "template" | "prompt";

export type Kept = "keychain" | "memory" | "lost";

export type KeyDraft = { "kind": "none" } | { "kind": "keep" } | { "kind": "keychain", value: string, } | { "kind": "variable", name: string, };

export type KeySource = { "kind": "none" } | { "kind": "keychain" } | { "kind": "variable", name: string, };

export type Label = { 
/**
 * When absent, the server's hints hold.
 */
hints: Hints | null, marks: { [key in string]: boolean }, };

/**
 * The settings that a person consents to.
 */
export type Launch = { "transport": "stdio" } & Program | { "transport": "http" } & Remote;

/**
 * Launch settings, with what a person needs in order to judge them.
 */
export type LaunchReview = { launch: Launch, 
/**
 * The command and its arguments as one quoted line, or the URL.
 */
line: string, 
/**
 * The environment variables whose values the server will receive through `${...}`.
 */
variables: Array<string>, 
/**
 * The secrets whose values the server will receive through `${secret:...}`.
 */
secrets: Array<string>, 
/**
 * The places whose values look like credentials. By default, saving moves them to the keychain.
 */
credentials: Array<Slot>, 
/**
 * How the program will be confined. A remote server has none.
 */
confinement: Confinement | null, 
/**
 * Existing folders among the arguments that are not roots yet.
 */
offeredFolders: Array<string>, 
/**
 * Whether the settings name `${project}`.
 */
followsProject: boolean, 
/**
 * The settings in words, except for the roots and the confinement.
 */
rows: Array<ReviewRow>, 
/**
 * The confinement in words.
 */
access: AccessWords | null, };

/**
 * A server that stays in the app, so that its calls do not pass Wicket.
 */
export type LeftServer = { name: string, reason: string, };

export type LogLevel = "debug" | "info" | "notice" | "warning" | "error" | "critical" | "alert" | "emergency";

export type LogLine = { 
/**
 * The line's number, counted from 1. A gap means that older lines were dropped.
 */
number: number, 
/**
 * Milliseconds since 1970.
 */
at: number, source: LogSource, 
/**
 * Only a protocol message has a level and a logger.
 */
level: LogLevel | null, logger: string | null, text: string, };

export type LogSource = "stderr" | "stdout" | "protocol" | "wicket";

/**
 * What the person sent, or one step of the model's with the calls that it made.
 */
export type Message = { 
/**
 * Later messages have higher ids, and no id is used twice.
 */
id: number, role: Role, blocks: Array<Block>, state: MessageState, 
/**
 * The model that wrote it.
 */
model: string | null, 
/**
 * The tokens of the request that it answers, if the provider reported them. `input` is how full the context was.
 */
usage: Usage | null, 
/**
 * Milliseconds since 1970.
 */
createdAt: number, 
/**
 * The parts of a person's text that are not their own words. An edit passes them on as pasted.
 */
passages: Array<TextRange>, };

export type MessageState = "streaming" | "complete" | "partial";

export type MovableServer = { 
/**
 * The server's name in the app. The candidate has its name in Wicket.
 */
name: string, candidate: Candidate, 
/**
 * Whether it names a folder that the session's project can stand in for.
 */
canFollow: boolean, };

export type Novelty = { "kind": "new" } | { "kind": "duplicate", of: string, } | { "kind": "clash", wanted: string, };

/**
 * How to sign in to a remote server. With nothing set, Wicket discovers the issuer and registers itself there.
 */
export type OAuth = { clientId: string | null, clientSecret: string | null, 
/**
 * The scopes to request in place of those that the server suggests.
 */
scopes: Array<string>, 
/**
 * A loopback redirect URI, exactly as it was registered.
 */
redirectUri: string | null, 
/**
 * The only issuer that the server may name.
 */
issuer: string | null, 
/**
 * Whether Wicket signs in as the client itself, with no person.
 */
clientCredentials: boolean, 
/**
 * The PEM key that signs the JWT for client credentials.
 */
privateKey: string | null, 
/**
 * The algorithm that signs the JWT; RS256 when unset.
 */
signingAlgorithm: string | null, 
/**
 * Parameters to send when signing in. An empty value leaves that parameter out.
 */
params: Record<string, string>, };

export type OpenCall = { 
/**
 * Its arguments, as one short line.
 */
summary: string, id: number, kind: CallKind, server: string, 
/**
 * For a server's question, the tool that was running; empty if that is not known.
 */
tool: string, origin: Origin, 
/**
 * The session that it belongs to. A server's own question has none unless one session was calling that server.
 */
session: number | null, 
/**
 * The chat whose model made the call.
 */
chat: number | null, 
/**
 * The connected app that made the call.
 */
app: string | null, 
/**
 * The URI of the view that shows its result.
 */
view: string | null, risk: Risk, verdict: Verdict, 
/**
 * Why it got that verdict, as a sentence.
 */
reason: string, 
/**
 * The rule that allowed it, refused it or had it asked.
 */
rule: number | null, 
/**
 * The person changed its arguments before allowing it.
 */
edited: boolean, outcome: Outcome, 
/**
 * When the call began, in milliseconds since 1970.
 */
startedAt: number, 
/**
 * The time from sending the call to its reply.
 */
durationMs: number | null, 
/**
 * Present when the call has ended without a result.
 */
error: ApiError | null, progress: Progress | null, 
/**
 * The server's id for it, if it ran as a task.
 */
task: string | null, 
/**
 * How its result breaks the tool's `outputSchema`.
 */
outputProblems: Array<FieldError>, 
/**
 * The files that it has changed, if there are any.
 */
changes?: ChangeCount, };

export type OpenedResult = { 
/**
 * What the other commands take, until it is closed.
 */
id: number, overview: ResultOverview, };

export type OpenedView = { 
/**
 * Identifies the view in the other commands, until it is closed.
 */
id: string, 
/**
 * The URL from which a frame loads the view's page.
 */
url: string, 
/**
 * The token that comes with each genuine report of the person's input in the frame.
 */
inputToken: string, 
/**
 * The definition of the tool whose result the view shows, as JSON text.
 */
definition: string, 
/**
 * The sites that the view declares.
 */
sites: Array<Site>, 
/**
 * Whether the person has accepted the sites. Until then the page has no network access.
 */
isAccepted: boolean, 
/**
 * Wicket's version, for the handshake with the view.
 */
hostVersion: string, };

/**
 * Who makes a call. The entry point sets it; no payload can.
 */
export type Origin = "person" | "chat" | "app" | "view" | "server";

export type Outcome = "waiting" | "running" | "ok" | "tool_error" | "failed" | "cancelled" | "timed_out" | "not_run" | "unknown";

export type Phase = { "kind": "preparing" } | { "kind": "answering" } | { "kind": "summarising" } | { "kind": "calling" } | { "kind": "waiting", problem: Problem, retryAt: number, };

/**
 * A sentence or a part of one.
 */
export type Phrase = Array<Span>;

export type Preview = { 
/**
 * What will happen, in lower case, such as "edit src/cart.js". It is empty if the tool's name does not say.
 */
action: Phrase, 
/**
 * Sentences about what is at stake, and about what Wicket cannot tell.
 */
notes: Array<string>, body: PreviewBody | null, 
/**
 * The arguments that the preview does not account for, as JSON text.
 */
otherArguments: string | null, 
/**
 * Whether the call changes a file outside its session's project.
 */
isOutsideProject: boolean, };

export type PreviewBody = { "kind": "change", heading: string, file: string | null, difference: Difference, } | { "kind": "code", heading: string, language: string | null, text: string, } | { "kind": "places", heading: string, places: Array<PreviewPlace>, };

export type PreviewPlace = { 
/**
 * The place's part in the call, such as "From".
 */
role: string | null, path: string, 
/**
 * What is there now, such as "Folder of 12 files, 48.0 kB".
 */
found: string, };

/**
 * Why a turn cannot go on. The person's message is already stored, so `retry_turn` is always possible.
 */
export type Problem = { kind: ProblemKind, 
/**
 * The cause, as a sentence. It may quote the provider.
 */
message: string, 
/**
 * The next step, as a sentence.
 */
hint: string, };

export type ProblemKind = "key" | "model" | "rate_limit" | "overloaded" | "unreachable" | "cut" | "output_limit" | "context_full" | "other";

export type Program = { command: string, args: Array<string>, env: Record<string, string>, 
/**
 * The working folder. The default is the person's home folder.
 */
cwd: string | null, 
/**
 * The folders that the server is told it may use, as full paths.
 */
roots: Array<string>, 
/**
 * Whether the person chose not to confine the server to its folders.
 */
unconfined: boolean, 
/**
 * Whether the server gets no network. An offline server is confined even if it has no folders.
 */
offline: boolean, 
/**
 * The hosts that the server reaches without asking. With no list it reaches every host. A server with a list is
 * confined even if it has no folders.
 */
network: Array<string> | null, };

export type Progress = { progress: number, total: number | null, message: string | null, };

export type Project = { 
/**
 * No later project gets this id.
 */
id: number, 
/**
 * The folder's absolute path, with no links in it.
 */
path: string, 
/**
 * The folder's own name.
 */
name: string, 
/**
 * The only servers that its sessions may use. When absent, they may use all.
 */
servers: Array<string> | null, };

export type ProjectRules = { 
/**
 * The project's folder. It is absent for the rules that hold everywhere.
 */
project: string | null, sentences: Array<RuleSentence>, };

export type PromptList = { prompts: Array<PromptSummary>, 
/**
 * What was left out of the list, and why.
 */
notices: Array<string>, };

export type PromptSummary = { name: string, title: string | null, description: string, arguments: Array<Argument>, hasIcon: boolean, };

export type Provenance = { 
/**
 * The source host, such as "Claude Desktop". It is absent when several hosts share the format.
 */
app: string | null, path: string | null, };

export type Provider = { name: string, kind: ProviderKind, baseUrl: string, key: KeySource, 
/**
 * The models from the last `list_models`, each as `PROVIDER/MODEL`. Models that are not listed can be used too.
 */
models: Array<string>, };

export type ProviderDraft = { 
/**
 * The provider's name, made of letters, digits, `.`, `_` and `-`.
 */
name: string, kind: ProviderKind, 
/**
 * The provider's address. When it is absent or empty, the kind's own service is used.
 */
baseUrl: string | null, key: KeyDraft, };

export type ProviderKind = "anthropic" | "openai" | "openai-compatible" | "gemini" | "ollama";

export type Purpose = "connect" | "load" | "embed" | "base";

export type Question = { id: number, 
/**
 * The server's name, which is empty for a question about an app or a command.
 */
server: string, ask: QuestionKind, };

/**
 * What a question asks. An optional `tool` is absent when the question cannot be tied to one call.
 */
export type QuestionKind = { "kind": "approval" } & Approval | { "kind": "consent", review: LaunchReview, changed: boolean, } | { "kind": "form", tool: string | null, message: string, schema: string, } | { "kind": "link", tool: string | null, message: string, url: string, host: string, punycode: boolean, } | { "kind": "link_opened", tool: string | null, url: string, host: string, } | { "kind": "sampling", tool: string | null, params: string, draft: string | null, limit: number, } | { "kind": "sign_in", tool: string | null, scopes: Array<string>, } | { "kind": "signing_in", url: string, host: string, opened: boolean, } | { "kind": "new_app", app: string, } | { "kind": "new_project", app: string, folder: string, shortPath: string, } | { "kind": "missed", call: number, tool: string, risk: Risk, app: string, arguments: string, preview: Preview | null, } | { "kind": "command", line: string, effects: Array<string>, } | { "kind": "host" } & HostQuestion | { "kind": "view", wish: ViewRequest, };

export type Reading = { "kind": "records" } & Records | { "kind": "patch", file: string, difference: Difference, } | { "kind": "markdown", text: string, };

export type Records = { tables: Array<Table>, 
/**
 * What stands beside the lists, a line each, such as "total: 3".
 */
facts: Array<string>, };

export type RegistryPage = { 
/**
 * The registry that answered.
 */
url: string, servers: Array<RegistryServer>, 
/**
 * The cursor of the next page.
 */
next: string | null, };

/**
 * A server in the registry. Its publisher wrote all of the text, so none of it is trusted.
 */
export type RegistryServer = { name: string, title: string | null, description: string, version: string, 
/**
 * The server's website, or else its repository.
 */
website: string | null, deprecated: boolean, ways: Array<InstallOptionSummary>, };

export type RememberedDestination = { server: string, value: string, };

export type Remote = { url: string, headers: Record<string, string>, oauth: OAuth, tls: Tls, via: Via, 
/**
 * The folders that the server is told it may use, as full paths.
 */
roots: Array<string>, };

export type Replayed = { "kind": "call", start: RunStart, } | { "kind": "sent", row: number, };

export type ResourceContents = { 
/**
 * The MCP result object, as JSON text.
 */
result: string, 
/**
 * Bytes of text and of decoded data, over all its parts.
 */
size: number, };

export type ResourceList = { resources: Array<ResourceSummary>, templates: Array<TemplateSummary>, 
/**
 * What was left out of the lists, and why.
 */
notices: Array<string>, };

export type ResourceSummary = { uri: string, 
/**
 * The resource's name, or its URI if the server gave no name.
 */
name: string, title: string | null, description: string, mimeType: string | null, 
/**
 * The size in bytes that the server claims.
 */
size: number | null, hasIcon: boolean, };

export type ResultMatch = { count: number, 
/**
 * Whether there are more matches than were counted.
 */
hasMore: boolean, 
/**
 * The row of the match that was asked for.
 */
row: number | null, };

/**
 * What a front end needs to draw a result's first frame.
 */
export type ResultOverview = { bytes: number, isError: boolean, 
/**
 * Whether it has few enough values for a view to be given it decoded.
 */
isDecodable: boolean, tabs: Array<TabOverview>, 
/**
 * The tab to show first, unless the reading stands for the whole result.
 */
leading: ResultTab, 
/**
 * The tab that has the text from which the reading was made.
 */
plain: ResultTab, 
/**
 * The resource, if the result consists of one that is text.
 */
resource: BlockHead | null, reading: ResultReading | null, 
/**
 * Whether it is too long to have been read, and looks as if it would make a table.
 */
mayHoldRecords: boolean, };

export type ResultReading = { reading: Reading, 
/**
 * Whether the reading stands for all of the result. It does not if there is also an image or other text.
 */
isWhole: boolean, };

export type ResultRow = { parts: Array<RowPart>, depth: number, 
/**
 * The row that opens the enclosing object or array.
 */
parent: number | null, fold: RowFold | null, 
/**
 * The block that this row is the heading of. The parts are then its address.
 */
head: BlockHead | null, 
/**
 * Whether it is the first row of a block that follows another.
 */
isParted: boolean, };

/**
 * One page of a tab's rows.
 */
export type ResultRows = { 
/**
 * The number of this page's first row.
 */
from: number, rows: Array<ResultRow>, pageSize: number, 
/**
 * The number of rows in the tab.
 */
count: number, 
/**
 * If this is false, only the start of the tab was laid out. The page has its true count and folds when asked for.
 */
isCounted: boolean, 
/**
 * How many lines a row takes on average, from which the height of those not yet drawn is estimated.
 */
typicalLines: number, };

export type ResultSource = { "kind": "call", id: number, } | { "kind": "result", result: string, raw: string | null, } | { "kind": "json", text: string, };

export type ResultTab = "Structured" | "Text" | "Tree" | "Raw";

/**
 * One labelled row of a consent review.
 */
export type ReviewRow = { label: string, values: Array<Phrase>, };

/**
 * What a tool's hints claim. `Undeclared` is treated as destructive.
 */
export type Risk = "read_only" | "writes" | "destructive" | "undeclared";

export type Role = "user" | "assistant";

/**
 * How many of a server's tools can be routine.
 */
export type RoutineReach = { server: string, routine: number, tools: number, };

/**
 * What a row that opens an object or an array hides when it is folded.
 */
export type RowFold = { 
/**
 * The row that closes it.
 */
last: number, 
/**
 * That row's text.
 */
closing: string, children: number, };

export type RowPart = { text: string, style: RowStyle, 
/**
 * The position of the match that it belongs to.
 */
found: number | null, };

export type RowStyle = "plain" | "key" | "string" | "number" | "literal" | "bracket" | "description";

export type Rule = { id: number, effect: RuleEffect, server: string, tool: string | null, origin: Origin | null, 
/**
 * Narrows the origin to one chat. The rule ends with it.
 */
chat: number | null, 
/**
 * Narrows the origin to one connected app.
 */
app: string | null, 
/**
 * Narrows the origin to the view with this URI.
 */
view: string | null, conditions: Array<Condition>, expiresAt: number | null, 
/**
 * When present, the rule holds only while the tool's definition has this hash.
 */
definitionHash: string | null, 
/**
 * An allow rule made for another command or URL than the server has now. It allows nothing until saved again.
 */
paused: boolean, 
/**
 * The stored rule cannot be read. It refuses every call that it might cover.
 */
broken: boolean, createdAt: number, 
/**
 * When it last decided a call.
 */
lastUsedAt: number | null, };

/**
 * What a person says a rule should be.
 */
export type RuleDraft = { effect: RuleEffect, 
/**
 * A name, or a pattern with `*` and `?`. An allow rule covers only the servers that match it when it is saved.
 */
server: string, 
/**
 * A tool's name, or a pattern with `*` and `?`. When absent, the rule covers every tool of the server.
 */
tool: string | null, 
/**
 * When absent, the rule covers every origin.
 */
origin: Origin | null, 
/**
 * Narrows the origin to one connected app.
 */
app?: string | null, conditions: Array<Condition>, 
/**
 * When the rule ends, in milliseconds since 1970.
 */
expiresAt: number | null, };

/**
 * What a rule does to a call. The variants are ordered from the weakest to the strictest.
 */
export type RuleEffect = "allow" | "ask" | "deny";

/**
 * The rules that differ only in their tool, said once.
 */
export type RuleSentence = { effect: RuleEffect, words: Phrase, 
/**
 * Why its rules do not apply as they are written.
 */
fault: Phrase | null, rules: Array<number>, };

/**
 * A rule or a hook in words.
 */
export type RuleWords = { 
/**
 * The calls that it covers, such as "Every tool on files, when path is inside /notes".
 */
covers: Phrase, 
/**
 * A sentence on whom a saved rule covers and for how long, or on why it does not apply. It is empty otherwise.
 */
reach: Phrase, };

export type RunStart = { "kind": "started", call: number, } | { "kind": "invalid", errors: Array<FieldError>, };

export type Safeguards = { hooks: Array<Described<Hook>>, unaccepted: Array<Unaccepted>, destinations: Array<RememberedDestination>, labels: Array<ToolLabel>, };

/**
 * How far an approval reaches. A rule for one tool covers only the caller that asked, while the tool stays the same.
 */
export type Scope = "once" | "chat" | "view" | "session" | "folder" | "tool" | "routine" | "server" | "remember" | "reads";

export type SecretView = { name: string, 
/**
 * The servers that may receive it.
 */
servers: Array<string>, 
/**
 * Whether any server has ever had it. Until then, the first to ask for it becomes its owner.
 */
claimed: boolean, kept: Kept, 
/**
 * The time of the last change, in milliseconds since 1970.
 */
updatedAt: number, };

export type SecretsState = { 
/**
 * Why the keychain cannot be used. Meanwhile the desktop holds new secrets in memory.
 */
keychainProblem: ApiError | null, secrets: Array<SecretView>, 
/**
 * The servers that have a login to sign out of.
 */
signedIn: Array<string>, };

/**
 * A server that has been read but not saved.
 */
export type ServerDraft = { 
/**
 * Not taken by any configured server.
 */
name: string, entry: ServerEntry, review: LaunchReview, };

/**
 * One entry of `mcp.json`, with its `${...}` references unresolved.
 */
export type ServerEntry = { launch: Launch, 
/**
 * Seconds that a call may go without a reply or progress; 300 when unset.
 */
timeout: number | null, 
/**
 * Seconds that a start may take; 120 when unset.
 */
startTimeout: number | null, instances: Instances, 
/**
 * Seconds after which an unused instance stops, or 0 for never. When unset, only an instance that outlives its
 * sessions does.
 */
idleTimeout: number | null, 
/**
 * The files and folders whose changes restart the server. An empty list stands for the server's own files.
 */
watch: Array<string> | null, disabled: boolean, };

/**
 * What a server says of itself, and how it was reached.
 */
export type ServerFacts = { protocolVersion: string, era: Era, 
/**
 * The transport in use, which is never `auto`. A local program has none.
 */
via: Via | null, name: string | null, title: string | null, version: string | null, description: string | null, websiteUrl: string | null, 
/**
 * The first 32 KiB of the server's instructions for models.
 */
instructions: string | null, 
/**
 * The declared capabilities as JSON text.
 */
capabilities: string, features: Features, hasIcon: boolean, };

export type ServerState = { "kind": "off" } | { "kind": "asleep" } | { "kind": "needs_consent" } | { "kind": "sign_in" } | { "kind": "starting", step: Step, } | { "kind": "ready" } | { "kind": "restarting", failure: Failure, retryAt: number, } | { "kind": "failed", failure: Failure, };

export type ServerSwitch = { name: string, on: boolean, 
/**
 * The tokens of its tools that are on and not denied, whether or not the server is on.
 */
tokens: number, tools: Array<ToolSwitch>, };

export type ServerView = { 
/**
 * The server's stable id. It survives a rename, and a later server of the same name has another.
 */
id: string, name: string, 
/**
 * Absent when the entry in `mcp.json` cannot be read; `state` then says why.
 */
entry: ServerEntry | null, review: LaunchReview | null, 
/**
 * The state of the window's instance if that is awake, and else of the instance that fares best.
 */
state: ServerState, 
/**
 * The instances that this process has started, with the latest few that have ended.
 */
instances: Array<InstanceView>, 
/**
 * The id of the instance whose state is `state`. With none awake, it is the one that was started last.
 */
leadingInstance: number, 
/**
 * What the server said of itself in the last handshake.
 */
facts: ServerFacts | null, 
/**
 * Absent until the server has been listed once.
 */
toolCount: number | null, 
/**
 * Changes whenever the tools do.
 */
catalogRevision: number, 
/**
 * The number of resources and templates. Absent until they have been listed once.
 */
resourceCount: number | null, promptCount: number | null, 
/**
 * Changes whenever the resources, templates or prompts do.
 */
resourceRevision: number, 
/**
 * The id of the project in which the window runs a server that follows the project, once one has been chosen.
 */
windowProject: number | null, 
/**
 * The URIs of the resources that the window's instance watches.
 */
watched: Array<string>, 
/**
 * Until one is set, a legacy server chooses for itself and a modern one is asked for `info`.
 */
logLevel: LogLevel | null, };

export type ServersChange = { "kind": "server", server: ServerView, } | { "kind": "server_removed", name: string, } | { "kind": "config_problem", problem: ApiError | null, };

/**
 * Selects sessions. A session must match every field that is set.
 */
export type SessionFilter = { 
/**
 * Words that must all occur in one of its calls.
 */
query?: string, id?: number, project?: number, 
/**
 * Selects only the sessions that are at work.
 */
now?: boolean, };

export type SessionKind = "person" | "chat" | "app" | "script";

export type SessionSummary = { id: number, kind: SessionKind, 
/**
 * The app's or the script's name, or the title of a chat that still exists.
 */
name: string | null, chat: number | null, 
/**
 * How an app is connected. A script is attached to the desktop, or headless in a background process.
 */
link: AppLink | null, 
/**
 * The folder of its project.
 */
project: string | null, projectName: string | null, 
/**
 * It is absent once the project has been removed.
 */
projectId: number | null, 
/**
 * Whether it is at work: an app is connected, a script's state is kept, a turn runs, or a call has not ended.
 */
now: boolean, paused: boolean, 
/**
 * Whether it can still get calls.
 */
canGoOn: boolean, startedAt: number, lastCallAt: number | null, endedAt: number | null, 
/**
 * How many entries it has on record. The next four count them by verdict.
 */
calls: number, allowed: number, approved: number, denied: number, refused: number, 
/**
 * The hosts that servers with a list of hosts reached for it, each with its port.
 */
hosts: Array<string>, 
/**
 * The files that it has changed, if there are any.
 */
changes?: ChangeCount, 
/**
 * The call that has waited longest, or else the latest that runs.
 */
openCall: OpenCall | null, };

export type Settings = { 
/**
 * Where the person hosts an OAuth client metadata document for Wicket.
 */
clientMetadataUrl: string | null, 
/**
 * Standing instructions for the model in every chat.
 */
instructions: string | null, 
/**
 * The MCP registry to search. The official one is used when this is unset.
 */
registryUrl: string | null, 
/**
 * Activity older than this is deleted. It is kept for good when unset.
 */
retentionDays: number | null, 
/**
 * How many days the copies for undo are kept. It is 7 when unset, and 0 switches undo off.
 */
undoDays?: number | null, 
/**
 * How many bytes those copies may take. It is 2 GiB when unset.
 */
undoSize?: number | null, };

export type Severity = "error" | "warning";

/**
 * The result in which a destination first appeared.
 */
export type Sighting = { 
/**
 * The destination's value.
 */
destination: string, call: number, server: string, tool: string, 
/**
 * When that call began, in milliseconds since 1970.
 */
at: number, 
/**
 * The result's text around it.
 */
excerpt: string, };

export type Site = { 
/**
 * A scheme and a host, which may start with `*.`; perhaps a port and a path.
 */
address: string, purpose: Purpose, };

/**
 * A place in launch settings where a value can be made a secret.
 */
export type Slot = { "kind": "env", name: string, } | { "kind": "header", name: string, } | { "kind": "argument", index: number, } | { "kind": "url" } | { "kind": "client_secret" } | { "kind": "private_key" };

export type Snapshot = { 
/**
 * The number of the last event that this includes.
 */
seq: number, configPath: string, 
/**
 * Why `mcp.json` cannot be read. The servers from its last good reading stay.
 */
configProblem: ApiError | null, servers: Array<ServerView>, 
/**
 * The oldest question comes first.
 */
questions: Array<Question>, 
/**
 * This process's calls, oldest first: all in flight, and the latest that ended. An app's quick calls are left out.
 */
calls: Array<Call>, 
/**
 * The progress of a deletion of activity, while this process runs one.
 */
cleanup: Progress | null, 
/**
 * The folders that this process is copying. A call that may write in one waits for its copy.
 */
copying: Array<CopyProgress>, rules: Array<Described<Rule>>, safeguards: Safeguards, chat: ChatState, secrets: SecretsState, settings: Settings, gateway: GatewayState, projects: Array<Project>, };

/**
 * The configuration or command that connects one app to the gateway.
 */
export type Snippet = { host: string, 
/**
 * The name under which the app will appear in Wicket.
 */
app: string, 
/**
 * Where the text goes, as a sentence.
 */
place: string, text: string, };

export type SourceEdit = { 
/**
 * The name of the file that was saved.
 */
file: string, 
/**
 * When the server was restarted, in milliseconds since 1970.
 */
at: number, 
/**
 * The tools that are new or differ since then.
 */
changed: Array<ToolChange>, 
/**
 * The names of the tools that are gone.
 */
removed: Array<string>, };

/**
 * What restarts a watched server, and what the latest such restart changed.
 */
export type SourceWatchView = { 
/**
 * The watched files and folders.
 */
places: Array<string>, lastEdit: SourceEdit | null, };

/**
 * One part of a phrase. A front end must escape every kind but `text`, and set it apart from Wicket's words.
 */
export type Span = { "kind": "text", "value": string } | { "kind": "name", "value": string } | { "kind": "code", "value": string } | { "kind": "value", "value": string } | { "kind": "time", "value": number };

/**
 * Whether a destination is known, and how.
 */
export type Standing = "typed" | "remembered" | "new";

/**
 * The stages of a start, in order. A remote server has no `Find` or `Start`.
 */
export type Step = "setup" | "find" | "start" | "handshake" | "list" | "run";

/**
 * Something that would loosen the gate, or run a command.
 */
export type Suggestion = { "kind": "rule", rule: Described<RuleDraft>, } | { "kind": "hook", hook: Described<HookDraft>, };

/**
 * What is switched off in a chat. Everything else is on, servers added later included.
 */
export type Switches = { serversOff: Array<string>, toolsOff: Array<ToolName>, };

export type TabOverview = { name: ResultTab, 
/**
 * Whether it has text to copy or save.
 */
hasSource: boolean, 
/**
 * Its first page. Of a large result, only the leading tab has one here.
 */
first: ResultRows | null, };

export type Table = { 
/**
 * The member that holds the list. It is empty if the list stands alone.
 */
name: string, columns: Array<TableColumn>, 
/**
 * A cell is absent for `null`, and empty where the record lacks the member.
 */
rows: Array<Array<string | null>>, };

export type TableColumn = { name: string, 
/**
 * Whether every value in it is a JSON number.
 */
isNumeric: boolean, };

export type TemplateSummary = { uriTemplate: string, 
/**
 * The template's name, or its text if the server gave no name.
 */
name: string, title: string | null, description: string, mimeType: string | null, 
/**
 * The variables in the template's order. Those in its query part are optional.
 */
arguments: Array<Argument>, hasIcon: boolean, };

export type TestReport = { 
/**
 * The steps that began, in order.
 */
steps: Array<TimedStep>, 
/**
 * Why the last step failed, if it did.
 */
failure: Failure | null, 
/**
 * The findings, with errors first.
 */
findings: Array<Finding>, };

/**
 * A part of a text. It counts UTF-16 code units, as a text field does.
 */
export type TextRange = { start: number, end: number, };

export type TimedStep = { step: Step, durationMs: number, 
/**
 * What it found, such as the program's path or "13 tools, 7 resources, 2 templates, 4 prompts". May be empty.
 */
detail: string, };

/**
 * The certificates for a remote server, each as the full path of a file.
 */
export type Tls = { 
/**
 * A certificate authority or a self-signed certificate to trust, in addition to the system's.
 */
caCert: string | null, 
/**
 * The certificate that Wicket presents to the server.
 */
clientCert: string | null, 
/**
 * The client certificate's private key, unless that is in the certificate's file.
 */
clientKey: string | null, };

export type ToolCard = { 
/**
 * The tool's server. It is absent for Wicket's own tools, and for a name that no tool has.
 */
server: string | null, 
/**
 * The real tool's name, also when the model reached it through `call_tool`.
 */
tool: string, 
/**
 * The arguments as the model wrote them: JSON text, unless they are unfinished or wrong.
 */
arguments: string, state: CardState, };

export type ToolChange = { 
/**
 * The tool's name, which is empty for the server's instructions.
 */
tool: string, 
/**
 * The accepted definition, as JSON text. Absent for a new tool.
 */
before: string | null, 
/**
 * The new definition, as JSON text.
 */
after: string, 
/**
 * The hash of `after`. An acceptance names it, so that a further change is not accepted unseen.
 */
hash: string, 
/**
 * The parts of the definition that differ.
 */
parts: Array<ChangedPart>, };

/**
 * What a tool's definition says, beside the person's label.
 */
export type ToolClaims = { hints: Hints, 
/**
 * Its arguments, each with whether its name or its schema makes it a destination.
 */
arguments: { [key in string]: boolean }, label: Label, };

export type ToolDetail = { summary: ToolSummary, 
/**
 * The schema as JSON text, which is always an object.
 */
inputSchema: string, 
/**
 * The definition as the JSON text that the server sent.
 */
definition: string, };

export type ToolHit = { server: string, tool: ToolSummary, };

export type ToolLabel = { server: string, tool: string, 
/**
 * When absent, the server's hints hold.
 */
hints: Hints | null, marks: { [key in string]: boolean }, };

export type ToolList = { tools: Array<ToolSummary>, 
/**
 * What was left out of the list, and why.
 */
notices: Array<string>, };

export type ToolName = { server: string, tool: string, };

export type ToolSummary = { name: string, title: string | null, description: string, risk: Risk, hasIcon: boolean, 
/**
 * Some text in its definition holds characters that a person would not see.
 */
hiddenCharacters: boolean, };

export type ToolSwitch = { name: string, risk: Risk, 
/**
 * Whether the tool's own switch is on, whatever its server's is.
 */
on: boolean, 
/**
 * A rule denies it, so the model is not told of it.
 */
denied: boolean, tokens: number, };

/**
 * What the rules decide for one tool, over all of its callers and arguments.
 */
export type ToolVerdict = { 
/**
 * The strictest effect that a call can meet. Absent when no rule covers the tool.
 */
effect: RuleEffect | null, reach: VerdictReach, 
/**
 * The rule that has this effect.
 */
rule: Rule | null, 
/**
 * Why the rules do not apply as they are written.
 */
note: string | null, 
/**
 * The lasting rule for exactly this tool and every call of it, which a choice in the tool's menu edits.
 */
ownRule: number | null, 
/**
 * The effects that `own_rule` cannot bring about, because a stricter rule covers every call.
 */
overruled: Array<RuleEffect>, 
/**
 * The rules that going back to the default removes: the tool's own rule and its allow rules.
 */
clearedByDefault: Array<number>, 
/**
 * A sentence that says what happens without those rules.
 */
byDefault: string, };

export type Topic = "noise" | "list" | "schema" | "hints" | "name";

export type TrafficDetail = { row: TrafficRow, 
/**
 * The first message. A connection has none.
 */
message: TrafficFrame | null, reply: TrafficFrame | null, http: HttpDetail | null, };

/**
 * A row must match every field that is set. The default matches all rows.
 */
export type TrafficFilter = { server: string | null, instance?: number, 
/**
 * Text to find in the masked message or reply, ignoring case.
 */
text: string, 
/**
 * The kinds to show. An empty list shows all.
 */
kinds: Array<TrafficKind>, direction: Direction | null, 
/**
 * Only rows that ended in an error or went unanswered, and strays.
 */
problemsOnly: boolean, call: number | null, };

export type TrafficFrame = { 
/**
 * The message as it was sent, with secrets masked. It need not be JSON.
 */
text: string, 
/**
 * The size of the whole message.
 */
bytes: number, 
/**
 * Whether only the first MiB was kept.
 */
isCut: boolean, };

export type TrafficKind = "request" | "notification" | "connection" | "stray";

export type TrafficList = { 
/**
 * The latest rows that match, oldest first.
 */
rows: Array<TrafficRow>, 
/**
 * How many rows match in all.
 */
matching: number, 
/**
 * How many older rows have made room for these, whether they matched or not.
 */
dropped: number, };

/**
 * A message, with its reply if it is a request.
 */
export type TrafficRow = { 
/**
 * The row's id, which increases across all servers.
 */
id: number, server: string, 
/**
 * Milliseconds since 1970.
 */
at: number, 
/**
 * The direction of the first message.
 */
direction: Direction, kind: TrafficKind, 
/**
 * The JSON-RPC method; the HTTP method of a connection; empty for a stray.
 */
method: string, 
/**
 * The tool, prompt, URI or task that it names.
 */
subject: string | null, state: TrafficState, 
/**
 * The time from the request to its reply.
 */
durationMs: number | null, httpStatus: number | null, 
/**
 * The size of the message and its reply together.
 */
bytes: number, 
/**
 * The gate's call that this is part of.
 */
call: number | null, 
/**
 * Whether `replay` takes it.
 */
canReplay: boolean, };

export type TrafficState = "waiting" | "ok" | "error" | "unanswered";

export type Turn = { chat: number, phase: Phase, 
/**
 * The turn's latest message, with every delta so far. It is newer than the copy in `chat_messages`.
 */
message: Message | null, };

/**
 * A tool that waits for the person's acceptance.
 */
export type Unaccepted = { server: string, tool: string, 
/**
 * A new tool is only left out of older rules for many tools. A changed one is hidden from models.
 */
isNew: boolean, };

/**
 * What an undo did. If it has conflicts, it wrote nothing.
 */
export type UndoReport = { 
/**
 * The undo's own row on record, which can be undone in turn. There is none if nothing was written.
 */
id: number | null, 
/**
 * The changes that were taken back.
 */
undone: Array<FileChange>, 
/**
 * The paths that have changed since.
 */
conflicts: Array<string>, 
/**
 * The changes that were passed over, because they are uncertain or have no copy.
 */
skipped: Array<FileChange>, 
/**
 * The added folders that stay, because other files are in them.
 */
kept: Array<string>, };

/**
 * Whether a call's changes can be taken back. It is a promise made before the call runs.
 */
export type Undoability = { "kind": "yes" } | { "kind": "no", 
/**
 * Why not, as a sentence.
 */
reason: string, };

export type Unusable = { 
/**
 * The entry's name. It is absent when the whole file is unusable.
 */
name: string | null, from: Provenance, reason: string, };

/**
 * Tokens, as the provider counts them.
 */
export type Usage = { 
/**
 * The input tokens, including cached ones.
 */
input: number, cached: number, 
/**
 * The output tokens, including reasoning.
 */
output: number, };

export type Verdict = "asked" | "allowed" | "approved" | "denied" | "refused";

/**
 * Which of a tool's calls meet the effect in its [`ToolVerdict`].
 */
export type VerdictReach = "always" | "sometimes" | "paused" | "tool_changed";

/**
 * A remote server's transport.
 */
export type Via = "auto" | "http" | "sse" | "ws";

/**
 * What a view may do only with the person's approval.
 */
export type ViewRequest = { "kind": "link", url: string, host: string, punycode: boolean, } | { "kind": "save", name: string, size: number, } | { "kind": "message", text: string, };

export type Commands = {
  get_call: { args: { id: number, }; reply: CallDetail };
  read_result: { args: { id: number, }; reply: ResultReading | null };
  call_arguments: { args: { id: number, }; reply: string };
  call_summary: { args: { id: number, }; reply: string };
  compare_calls: { args: { before: number, after: number, }; reply: CallComparison };
  activity: { args: { before: number | null, limit: number, filter: ActivityFilter | null, }; reply: Array<Call> };
  export_activity: { args: { filter: ActivityFilter, }; reply: boolean };
  delete_activity: { args: { filter: ActivityFilter, }; reply: number };
  found_apps: { args: Record<symbol, never>; reply: Array<FoundApp> };
  review_connect: { args: { app: string, choices: ConnectChoices, }; reply: ConnectReview };
  connect_app: { args: { app: string, choices: ConnectChoices, stamp: string, }; reply: Connected };
  review_disconnect: { args: { app: string, }; reply: Disconnection };
  disconnect_app: { args: { app: string, }; reply: Disconnection };
  add_provider: { args: { draft: ProviderDraft, }; reply: null };
  update_provider: { args: { draft: ProviderDraft, }; reply: null };
  find_local_providers: { args: Record<symbol, never>; reply: Array<Provider> };
  list_chats: { args: { query: string, offset: number, limit: number, }; reply: Array<ChatHit> };
  get_chat: { args: { chat: number, }; reply: Chat };
  chat_messages: { args: { chat: number, before: number | null, limit: number, }; reply: Array<Message> };
  rename_chat: { args: { chat: number, title: string, }; reply: null };
  delete_chat: { args: { chat: number, }; reply: null };
  export_chat: { args: { chat: number, }; reply: string };
  chat_resource: { args: { owner: DraftOwner, server: string, uri: string, }; reply: ResourceContents };
  chat_prompt: { args: { owner: DraftOwner, server: string, prompt: string, values: ArgumentValues, }; reply: string };
  chat_complete: { args: { owner: DraftOwner, server: string, item: ItemId, argument: string, values: ArgumentValues, }; reply: Completions };
  chat_tools: { args: { switches: Switches, project: number | null, }; reply: ChatTools };
  set_chat_switches: { args: { chat: number, switches: Switches, }; reply: null };
  set_chat_model: { args: { chat: number, model: string, }; reply: null };
  start_chat: { args: { model: string | null, switches: Switches, draft: Draft, }; reply: Chat };
  send_message: { args: { chat: number, draft: Draft, }; reply: null };
  resend_message: { args: { chat: number, message: number, draft: Draft, }; reply: null };
  retry_turn: { args: { chat: number, }; reply: null };
  continue_turn: { args: { chat: number, }; reply: null };
  attach_file: { args: { chat: number | null, path: string, }; reply: null };
  attach_data: { args: { chat: number | null, name: string, base64: string, }; reply: null };
  draft_files: { args: { chat: number | null, }; reply: Array<AttachmentView> };
  remove_draft_file: { args: { id: string, }; reply: null };
  attached_image: { args: { chat: number | null, id: string, }; reply: string | null };
  chat_summary: { args: { chat: number, through: number, }; reply: string };
  set_chat_instructions: { args: { chat: number, text: string, }; reply: null };
  project_instructions: { args: { project: number, }; reply: string };
  set_project_instructions: { args: { project: number, text: string, }; reply: null };
  stop_turn: { args: { chat: number, }; reply: null };
  remove_provider: { args: { name: string, }; reply: null };
  list_models: { args: { provider: string, }; reply: Array<string> };
  choose_model: { args: { model: string, }; reply: null };
  suggest_model: { args: { id: number, }; reply: string | null };
  draft_reply: { args: { id: number, model: string, params: string, }; reply: null };
  replay: { args: { server: string, message: string, sendAnyway: boolean, }; reply: Replayed };
  test_server: { args: { name: string, }; reply: TestReport };
  call_as_command: { args: { server: string, tool: string, arguments: string, }; reply: string };
  check_file_of: { args: { server: string, }; reply: string | null };
  choose_check_file: { args: { server: string, path: string, }; reply: null };
  read_checks: { args: { path: string, }; reply: CheckFile };
  draft_check: { args: { call: number, }; reply: CheckDraft };
  save_check: { args: { server: string, path: string, check: Check, }; reply: null };
  run_check: { args: { server: string, check: Check, }; reply: CheckResult };
  about: { args: Record<symbol, never>; reply: About };
  open_folder: { args: { folder: Folder, }; reply: null };
  diagnostics: { args: Record<symbol, never>; reply: string };
  run_tool: { args: { request: CallRequest, }; reply: RunStart };
  cancel_call: { args: { id: number, }; reply: null };
  finished: { args: { id: number, }; reply: CallDetail };
  accept_for_routine_work: { args: { folder: string, }; reply: Project };
  routine_reach: { args: Record<symbol, never>; reply: Array<RoutineReach> };
  rule_overview: { args: Record<symbol, never>; reply: Array<ProjectRules> };
  add_destination: { args: { server: string, value: string, }; reply: RememberedDestination };
  remove_destination: { args: { server: string, value: string, }; reply: null };
  tool_claims: { args: { server: string, tool: string, }; reply: ToolClaims };
  label_tool: { args: { server: string, tool: string, label: Label, }; reply: null };
  save_rule: { args: { rule: RuleDraft, replaces: number | null, }; reply: Rule };
  check_rule: { args: { rule: RuleDraft, }; reply: Array<string> };
  describe_conditions: { args: { conditions: Array<Condition>, }; reply: Phrase };
  tool_verdict: { args: { server: string, tool: string, }; reply: ToolVerdict };
  remove_rule: { args: { id: number, }; reply: null };
  save_hook: { args: { hook: HookDraft, replaces: number | null, }; reply: Hook };
  remove_hook: { args: { id: number, }; reply: null };
  tool_changes: { args: { server: string, }; reply: Array<ToolChange> };
  accept_tools: { args: { server: string, hashes: Array<string>, }; reply: null };
  save_app: { args: { name: string, servers: Array<string> | null, search: boolean, }; reply: null };
  remove_app: { args: { name: string, }; reply: null };
  gateway_snippets: { args: Record<symbol, never>; reply: Array<Snippet> };
  set_confirm_commands: { args: { on: boolean, }; reply: null };
  set_http_gateway: { args: { port: number | null, }; reply: null };
  issue_app_token: { args: { name: string, }; reply: AppToken };
  revoke_app_token: { args: { name: string, }; reply: null };
  read_import: { args: { source: ImportSource, }; reply: ImportReview };
  revise_import: { args: { id: number, choices: Array<ImportChoice>, }; reply: ImportReview };
  search_registry: { args: { query: string, cursor: string | null, }; reply: RegistryPage };
  export_servers: { args: { names: Array<string>, }; reply: string };
  save_import: { args: { id: number, choices: Array<ImportChoice>, consent: boolean, }; reply: Array<Imported> };
  answer: { args: { id: number, answer: Answer, }; reply: Array<FieldError> };
  add_project: { args: { folder: string, servers: Array<string> | null, }; reply: Project };
  limit_project: { args: { id: number, servers: Array<string> | null, }; reply: null };
  remove_project: { args: { id: number, }; reply: null };
  check_project: { args: { id: number, }; reply: null };
  search_tools: { args: { query: string, limit: number, }; reply: Array<ToolHit> };
  search_items: { args: { query: string, kinds: Array<ItemKind>, server: string | null, limit: number, }; reply: Array<ItemHit> };
  set_secret: { args: { name: string, value: string, }; reply: null };
  remove_secret: { args: { name: string, }; reply: null };
  set_log_level: { args: { server: string, level: LogLevel, }; reply: null };
  server_log: { args: { server: string, instance: number | null, after: number, }; reply: Array<LogLine> };
  source_watch: { args: { server: string, }; reply: SourceWatchView };
  list_once: { args: { server: string, }; reply: null };
  choose_project: { args: { server: string, project: number, }; reply: null };
  stop_instance: { args: { server: string, instance: number, }; reply: null };
  restart_instance: { args: { server: string, instance: number, }; reply: null };
  list_resources: { args: { server: string, }; reply: ResourceList };
  list_prompts: { args: { server: string, }; reply: PromptList };
  refresh_lists: { args: { server: string, }; reply: null };
  read_resource: { args: { server: string, uri: string, }; reply: ResourceContents };
  expand_template: { args: { template: string, values: ArgumentValues, }; reply: string };
  watch_resource: { args: { server: string, uri: string, watched: boolean, }; reply: null };
  get_prompt: { args: { server: string, prompt: string, values: ArgumentValues, }; reply: string };
  complete: { args: { server: string, item: ItemId, argument: string, values: ArgumentValues, }; reply: Completions };
  get_icon: { args: { server: string, item: ItemId | null, dark: boolean, }; reply: string | null };
  retry_keychain: { args: Record<symbol, never>; reply: null };
  sign_in: { args: { name: string, }; reply: null };
  sign_out: { args: { name: string, }; reply: boolean };
  list_tools: { args: { server: string, }; reply: ToolList };
  get_tool: { args: { server: string, tool: string, }; reply: ToolDetail };
  check_arguments: { args: { server: string, tool: string, arguments: string, }; reply: Array<FieldError> };
  traffic: { args: { filter: TrafficFilter, limit: number, }; reply: TrafficList };
  traffic_detail: { args: { row: number, }; reply: TrafficDetail };
  export_traffic: { args: { filter: TrafficFilter, }; reply: string };
  clear_traffic: { args: { server: string | null, }; reply: null };
  call_subject: { args: { id: number, }; reply: string };
  list_sessions: { args: { filter: SessionFilter, limit: number, }; reply: Array<SessionSummary> };
  pause_session: { args: { id: number, paused: boolean, }; reply: null };
  end_session: { args: { id: number, }; reply: null };
  chat_project: { args: { chat: number, }; reply: number | null };
  set_chat_project: { args: { chat: number, project: number | null, }; reply: null };
  change_settings: { args: { settings: Settings, }; reply: null };
  start_server: { args: { name: string, }; reply: null };
  stop_server: { args: { name: string, }; reply: null };
  restart_server: { args: { name: string, }; reply: null };
  sample_server: { args: Record<symbol, never>; reply: ServerDraft };
  review_launch: { args: { launch: Launch, }; reply: LaunchReview };
  follow_project: { args: { launch: Launch, }; reply: Launch };
  add_server: { args: { name: string, entry: ServerEntry, allowReadOnly: boolean, secrets: Array<Slot> | null, }; reply: null };
  update_server: { args: { name: string, newName: string, entry: ServerEntry, secrets: Array<Slot> | null, seen: ServerEntry | null, }; reply: null };
  remove_server: { args: { name: string, }; reply: null };
  server_hosts: { args: { name: string, }; reply: HostList };
  allow_host: { args: { name: string, host: string, }; reply: null };
  remove_host: { args: { name: string, host: string, }; reply: Array<string> };
  share_secret: { args: { name: string, server: string, shared: boolean, }; reply: null };
  changed_files: { args: { of: ChangesOf, }; reply: Array<FileChange> };
  file_difference: { args: { of: ChangesOf, path: string, since: boolean, }; reply: Difference };
  undo_changes: { args: { of: ChangesOf, paths: Array<string>, all: boolean, force: boolean, }; reply: UndoReport };
  open_view: { args: { call: number, }; reply: OpenedView };
  close_view: { args: { view: string, }; reply: null };
  accept_view_sites: { args: { view: string, }; reply: null };
  withdraw_view_sites: { args: { server: string, }; reply: null };
  view_call: { args: { view: string, tool: string, arguments: string, }; reply: number };
  view_read: { args: { view: string, uri: string, }; reply: string };
  view_resources: { args: { view: string, }; reply: Array<string> };
  view_log: { args: { view: string, message: string, }; reply: null };
  view_open_link: { args: { view: string, url: string, }; reply: null };
  view_save_file: { args: { view: string, name: string, base64: string, }; reply: null };
  view_may_post: { args: { view: string, text: string, }; reply: null };
  painted: { args: Record<symbol, never>; reply: null };
  remember: { args: { key: string, value: string | null, }; reply: null };
  recall: { args: { key: string, }; reply: string | null };
  open_link: { args: { url: string, }; reply: null };
  pick_folder: { args: Record<symbol, never>; reply: string | null };
  pick_file: { args: Record<symbol, never>; reply: string | null };
  pick_files: { args: Record<symbol, never>; reply: Array<string> };
  save_file: { args: { suggestedName: string, base64: string, }; reply: boolean };
  open_result: { args: { source: ResultSource, }; reply: OpenedResult };
  close_result: { args: { id: number, }; reply: null };
  result_rows: { args: { id: number, tab: ResultTab, page: number, phrase: string, }; reply: ResultRows };
  find_in_result: { args: { id: number, tab: ResultTab, phrase: string, position: number, }; reply: ResultMatch };
  result_text: { args: { id: number, tab: ResultTab, }; reply: string };
  result_block: { args: { id: number, block: number, }; reply: string };
  save_result: { args: { id: number, tab: ResultTab, suggestedName: string, }; reply: boolean };
  save_result_block: { args: { id: number, block: number, suggestedName: string, }; reply: boolean };
};

/** The characters that a reader would miss or mistake for a space, as the ranges of a character class. */
export const HIDDEN_RANGES = "\\u{0}-\\u{8}\\u{b}-\\u{1f}\\u{7f}-\\u{a0}\\u{ad}-\\u{ad}\\u{34f}-\\u{34f}\\u{600}-\\u{605}\\u{61c}-\\u{61c}\\u{6dd}-\\u{6dd}\\u{70f}-\\u{70f}\\u{890}-\\u{891}\\u{8e2}-\\u{8e2}\\u{115f}-\\u{1160}\\u{1680}-\\u{1680}\\u{17b4}-\\u{17b5}\\u{180b}-\\u{180f}\\u{2000}-\\u{200f}\\u{2028}-\\u{202f}\\u{205f}-\\u{206f}\\u{2800}-\\u{2800}\\u{3000}-\\u{3000}\\u{3164}-\\u{3164}\\u{fe00}-\\u{fe0f}\\u{feff}-\\u{feff}\\u{ffa0}-\\u{ffa0}\\u{fff0}-\\u{fffb}\\u{110bd}-\\u{110bd}\\u{110cd}-\\u{110cd}\\u{13430}-\\u{1343f}\\u{1bca0}-\\u{1bca3}\\u{1d173}-\\u{1d17a}\\u{e0000}-\\u{e0fff}";

/** The titles of the apps that Wicket can connect, by the names that it gives them. */
export const APP_TITLES = new Map([["claude-code","Claude Code"],["claude-desktop","Claude Desktop"],["codex","Codex"],["cursor","Cursor"],["gemini-cli","Gemini CLI"],["vscode","VS Code"],["windsurf","Windsurf"]]);
