// A camera that leads a truck, and pulls back as it gathers speed.

const NEAR_SPAN = 900;
const SPAN_PER_SPEED = 0.4;
const LEAD_S = 0.3;
const RESTING_LEAD = 60;
const EASING_MS = 450;

export class Camera {
  leadX = 0;
  leadY = 0;
  span = NEAR_SPAN;

  /**
   * The shot for this frame. Only the lead is eased, so the truck never leaves the picture.
   * @param {{x: number, y: number, heading: number}} truck
   * @param {number} speed in units a second
   * @param {number} elapsedMs since the last frame
   */
  follow({ x, y, heading }, speed, elapsedMs) {
    const share = 1 - Math.exp(-elapsedMs / EASING_MS);
    const lead = RESTING_LEAD + speed * LEAD_S;
    this.leadX += share * (Math.cos(heading) * lead - this.leadX);
    this.leadY += share * (Math.sin(heading) * lead - this.leadY);
    this.span += (share / 2) * (NEAR_SPAN + speed * SPAN_PER_SPEED - this.span);
    return { x: x + this.leadX, y: y + this.leadY, span: this.span };
  }
}
