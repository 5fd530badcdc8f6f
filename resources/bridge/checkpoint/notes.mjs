// Gives a new or changed note to the agent at its next step.

export class NoteDelivery {
  /** @param {Context} ctx @param {import('../faults.mjs').Faults} faults @param {(agent: Agent) => Promise<Plan> | undefined} planOf */
  constructor(ctx, faults, planOf) {
    this.ctx = ctx
    this.faults = faults
    this.planOf = planOf
  }

  /** @param {Agent} _agent @param {Plan | undefined} _plan */
  describe(_agent, _plan) {
    return {}
  }
}
