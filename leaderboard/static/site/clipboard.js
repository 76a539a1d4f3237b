// Copies a field's text.

/**
 * Browsers offer the clipboard only over HTTPS or on this machine, and may refuse it. The text is then left selected.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 */
export async function copy(field) {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    return true;
  } catch {
    return false;
  }
}
