export const SIGN_IN_NEEDED = "fewmask:sign-in-needed";
export const SIGNED_IN = "fewmask:signed-in";

/** Opens the sign-in dialog over the page, and resolves once the person has signed in again. */
export function signInAgain(): Promise<void> {
  return new Promise((resolve) => {
    window.addEventListener(SIGNED_IN, () => resolve(), { once: true });
    window.dispatchEvent(new Event(SIGN_IN_NEEDED));
  });
}
