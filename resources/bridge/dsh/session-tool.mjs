// Gives a tool to single sessions, and takes it back.
// A step lists its tools before it compacts. A tool that came one step after the checkpoint would lose the provider's
// cache a second time, so the step's own list is changed too.

/** @typedef {{tools: {name: string}[], sections: {name: string, text: string}[]}} Assembly */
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
    const { name } = this.definition
    /** @type {Assembly['tools']} */
    const listed = (this.assemblies.get(agent) ?? agent.session.requestHeader())?.tools ?? []
    if (listed.every((tool) => tool.name === name)) return false
    const tools = agent.ctx.get('tools')
    return [tools.get(name), tools.get(name, agent)].every((holder) => !holder || holder === this.definition)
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
    const tools = agent.ctx.get('tools')
    // An agent that calls its tools from code has them described in its prompt.
    const sdk = assembly.sections.find(({ name, text }) => name === 'tools:sdk' && text)
    if (sdk) {
      sdk.text = tools.sdkSection().text({ scope: agent })
      return
    }
    // A list is frozen once it has been sent, and a refused request is sent again with the same assembly.
    if (Object.isFrozen(assembly.tools)) assembly.tools = [...assembly.tools]
    const { name } = this.definition
    const others = assembly.tools.filter((tool) => tool.name !== name)
    const after = others.findLastIndex((tool) => tool.name < name) + 1
    const own = tools.schemas(agent).filter((/** @type {Definition} */ tool) => tool.name === name)
    assembly.tools.splice(0, Infinity, ...others.toSpliced(after, 0, ...own))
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
