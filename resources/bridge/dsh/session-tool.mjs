// Gives a tool to single sessions, and takes it back.
// A step lists its tools before it compacts, and a tool that comes one step after the checkpoint loses the provider's
// cache a second time. On every version a tool is in time if it is registered before the step starts. Up to DSH 0.2.1
// the list of a step that has started can be changed too, which serves a compaction that nobody could foresee.

/** An agent that calls its tools from code has only this one in its requests. */
const CODE_TOOL = 'run_code'

/** @typedef {{tools?: {name: string}[], sections: {name: string, text: string}[]}} Assembly */
/** @typedef {{name: string, description: string, parameters: object}} Definition */

export class SessionTool {
  /**
   * @param {Context} ctx
   * @param {Definition} definition
   * @param {(agent: Agent) => void} onStep called once a step has listed its tools, and must not throw
   */
  constructor(ctx, definition, onStep) {
    this.definition = definition
    /** For each agent that has the tool, the function that withdraws it. @type {Map<Agent, () => void>} */
    this.given = new Map()
    /** The prompt and tools of each agent's latest step. @type {WeakMap<Agent, Assembly>} */
    this.assemblies = new WeakMap()
    /** @type {(assembly: Assembly, context: {agent?: Agent}, next: () => Promise<Assembly>) => Promise<Assembly>} */
    const remember = async (_, { agent }, next) => {
      const assembly = await next()
      if (!agent) return assembly
      this.assemblies.set(agent, assembly)
      onStep(agent)
      return assembly
    }
    ctx.on('system-prompt/assemble', remember, { prepend: true })
  }

  /** Not if another plugin has the name. Nor if the session has no tools, since its model may accept none. @param {Agent} agent */
  suits(agent) {
    const { name, description } = this.definition
    const tools = agent.ctx.get('tools')
    const header = agent.session.requestHeader()
    // Before a session's first step only the registry can tell, and its versions have different names for the list.
    const registered = () => (tools.getAll ?? tools.schemas)?.call(tools, agent)
    /** @type {Assembly['tools']} */
    const listed = this.assemblies.get(agent)?.tools ?? (header ? (header.tools ?? []) : registered())
    if (listed?.every((tool) => tool.name === name)) return false
    // A registry may hand back a copy of what it was given.
    const isOurs = (/** @type {Definition} */ holder) => this.given.has(agent) && holder.description === description
    return [tools.get(name), tools.get(name, agent)].every((holder) => !holder || isOurs(holder))
  }

  /** @param {Agent} agent @returns {boolean | null} whether the last request had the tool, or null if its tools cannot tell */
  wasSent(agent) {
    /** @type {string[]} */
    const names = agent.session.requestHeader()?.tools?.map((/** @type {Definition} */ { name }) => name) ?? []
    return names.includes(this.definition.name) || (names.includes(CODE_TOOL) ? null : false)
  }

  /** @param {Agent} agent @param {boolean} isGiven */
  set(agent, isGiven) {
    if (isGiven === this.given.has(agent)) return
    if (isGiven) this.given.set(agent, agent.ctx.get('tools').register(this.definition))
    else this.withdraw(agent)
    const assembly = this.assemblies.get(agent)
    if (assembly) this.relist(agent, assembly)
  }

  /** @param {Agent} agent @param {Assembly} assembly */
  relist(agent, assembly) {
    if (!assembly.tools) return
    // An agent that calls its tools from code has them described in its prompt.
    const sdk = assembly.sections.find(({ name, text }) => name === 'tools:sdk' && text)
    if (sdk) {
      sdk.text = agent.ctx.get('tools').sdkSection?.().text({ scope: agent }) ?? sdk.text
      return
    }
    const { name, description, parameters } = this.definition
    const others = assembly.tools.filter((tool) => tool.name !== name)
    const own = this.given.has(agent) ? [{ name, description, parameters: structuredClone(parameters) }] : []
    const tools = others.toSpliced(others.findLastIndex((tool) => tool.name < name) + 1, 0, ...own)
    // A list is frozen once it has been sent, and a refused request is sent again with the same assembly.
    if (Object.isFrozen(assembly.tools)) Reflect.set(assembly, 'tools', tools)
    else assembly.tools.splice(0, Infinity, ...tools)
  }

  /** @param {Agent} agent */
  withdraw(agent) {
    this.given.get(agent)?.()
    this.given.delete(agent)
  }

  close() {
    for (const agent of this.given.keys()) this.withdraw(agent)
  }
}
